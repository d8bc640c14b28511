// Differentiates a product with respect to the band-limited fields that it is made of.
#pragma once

#include "formula/terms.hpp"

namespace whorl::formula {

/// Returns the derivative with respect to each band-limited operand and each mean. That of a
/// jump is taken as 0.
std::map<Node, Symbol> derivatives_of(Graph& graph, Operands& operands, Node product);

}  // namespace whorl::formula
