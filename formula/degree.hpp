// Finds the degree of a product in the fields, which decides whether it aliases.
#pragma once

#include "formula/terms.hpp"

namespace whorl::formula {

/// A product as it was written, and how many band-limited factors it has.
struct ProductDegree {
  Node product;
  std::optional<int> degree;  ///< none if it is no polynomial in the fields
  bool varies_in_space;       ///< whether a function of x, y or z is among its factors
};

ProductDegree degree_of(const Graph& graph, Operands& operands, Node product);

}  // namespace whorl::formula
