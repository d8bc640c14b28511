// This file is the part of `whorl check` that shows a deck's own equations as whorl understood
// them.
#pragma once

#include "io/file/log.hpp"
#include "solver/problem/deck_equations.hpp"

namespace whorl {

/// Prints each equation with its exact part, and the transforms of a stage, as comments.
void report_equations(Log& log, const DeckEquations& equations);

}  // namespace whorl
