// Writes out the arithmetic of complex numbers in their real and imaginary parts.
#pragma once

#include "formula/graph.hpp"

namespace whorl::formula {

struct ComplexNode {
  Node re{}, im{};

  bool is_real() const { return im == Graph::zero; }
  auto operator<=>(const ComplexNode&) const = default;
};

/// On real operands, each of the first five adds just the one real operation to the graph.
class ComplexArithmetic {
 public:
  explicit ComplexArithmetic(Graph& graph) : graph_(graph) {}

  ComplexNode negate(ComplexNode a) const;
  ComplexNode add(ComplexNode a, ComplexNode b) const;
  ComplexNode subtract(ComplexNode a, ComplexNode b) const;
  ComplexNode multiply(ComplexNode a, ComplexNode b) const;
  ComplexNode divide(ComplexNode a, ComplexNode b) const;

  ComplexNode conj(ComplexNode a) const { return {a.re, graph_.negate(a.im)}; }
  Node abs2(ComplexNode a) const;
  ComplexNode exp(ComplexNode a) const;
  /// These three take the principal branch, which is cut along the negative real axis.
  ComplexNode log(ComplexNode a) const;
  ComplexNode sqrt(ComplexNode a) const;
  ComplexNode power(ComplexNode base, ComplexNode exponent) const;

 private:
  Node product(Node a, Node b) const;
  Node cancelled(Node node) const;
  ComplexNode from_polar(Node modulus, Node angle) const;

  Graph& graph_;
};

}  // namespace whorl::formula
