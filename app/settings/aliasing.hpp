// This file finds the products in a deck's equations that the grid's truncation does not dealias.
#pragma once

#include <string>
#include <vector>

#include "solver/problem/problem.hpp"

namespace whorl {

/// Returns one sentence for each kind of product that aliases, with an example and the remedy.
std::vector<std::string> aliasing_notes(const Problem& problem);

}  // namespace whorl
