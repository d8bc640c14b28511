// This file estimates the memory that a deck's forces need, before any of them is made.
#pragma once

#include "app/settings/field_kinds.hpp"
#include "solver/problem/problem.hpp"

namespace whorl {

/// The modes of a formula or a file are not known until it is sampled. Such a force counts as
/// having every mode if `at_worst`, and otherwise as having the mean alone.
ForceSize size_of(const Problem& problem, const Forces& forces, bool at_worst);

}  // namespace whorl
