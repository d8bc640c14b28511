// Splits an expression into the terms of a sum, as they are in Fourier space.
#pragma once

#include "formula/symbol.hpp"

namespace whorl::formula {

/// Each mode of a term is `coefficient` times `factor` times that mode of `atom`.
struct Term {
  Node coefficient;  ///< the same for every mode, such as a viscosity
  Symbol factor;     ///< a function of the wavevector, such as -k^2
  /// A component of the fields; or the number 1; or else a product, which here means any function
  /// that has to be evaluated in real space.
  Node atom;
};

using Terms = std::vector<Term>;

/// Goes through sums, filters and uniform factors, but never multiplies out a product of sums. With
/// `rewrites` it takes the second form of whatever is rewritable.
Terms terms_of(Graph& graph, Node sum, bool rewrites);

/// The number of the component that `atom` is, if it is one.
std::optional<int> component_of(const Graph& graph, Node atom);

inline bool is_product(const Graph& graph, Node atom) {
  return atom != Graph::one && !component_of(graph, atom);
}

/// Finds where an expression in real space needs the results of transforms.
class Operands {
 public:
  explicit Operands(const Graph& graph) : graph_(&graph) {}

  /// Whether an expression has only retained modes, so that one inverse transform gives it exactly.
  /// That is so for components and filters, and for their sums and uniform multiples.
  bool is_band_limited(Node node);

  /// Whether the arithmetic in real space ends at a node, because it is band-limited or a mean.
  bool is_operand(Node node) { return (*graph_)[node].op == Op::mean || is_band_limited(node); }

  /// Lists the nodes of that arithmetic in ascending order, with its operands. Of what is
  /// rewritable they include only the form that was written.
  std::vector<Node> arithmetic_of(std::span<const Node> roots);
  std::vector<Node> of(std::span<const Node> roots);

 private:
  const Graph* graph_;
  std::vector<bool> is_band_limited_;  ///< by node, as far as it has been needed
};

}  // namespace whorl::formula
