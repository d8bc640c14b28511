// Prints an expression for a person to read.
#pragma once

#include <string>

#include "formula/system.hpp"

namespace whorl::formula {

/// Returns the expression in the notation of formulas, cut off with "..." after about 100
/// characters. The rest is never built, since it can be exponentially longer than the graph.
std::string to_text(const System& system, Node node);

}  // namespace whorl::formula
