// Finds the parts of the explicit terms that the fields' own rates of change do not account for:
// the sources, and the functions of time.
#pragma once

#include "formula/terms.hpp"

namespace whorl::formula {

/// Whether any of the terms remains when all fields are zero.
bool has_source(Graph& graph, const Terms& terms);

/// Returns the largest parts of the terms that depend on t, and otherwise only on the position and
/// the parameters.
std::vector<Node> functions_of_time(Graph& graph, const Terms& terms);

}  // namespace whorl::formula
