// Finds out how the factor of a filter behaves when k changes sign, and at k = 0.
#pragma once

#include <map>

#include "formula/complex.hpp"

namespace whorl::formula {

/// g = real + i imaginary, where each of the two turns into its conjugate when k changes sign, and
/// so takes real fields to real fields.
struct SplitFactor {
  ComplexNode real, imaginary;
};

/// It remembers every expression that it has seen, so its cost is linear in the size of the graph.
class FactorSymmetry {
 public:
  explicit FactorSymmetry(Graph& graph) : graph_(graph) {}

  /// Each part is 0 at k = 0 if it is not finite there. A part is left out only if the form of g
  /// proves that it vanishes, because samples could miss the few modes that a filter picks.
  SplitFactor split(ComplexNode g);

  /// Returns the value at k = 0, unless the expression may be singular there.
  std::optional<Node> at_origin(Node node) { return traits_of(node).at_origin; }

 private:
  struct Traits {
    Node same, mirrored;  ///< the normal forms of the expression at k and at -k
    std::optional<Node> at_origin;
  };
  struct Parities {
    Node even, odd;
  };

  Traits traits_of(Node root);
  Traits traits_from_operands(Node node);
  Node normal_form(Op op, Node a, Node b, Node c);
  Node normal_sum(Node a, Node b);
  bool has_minus(Node node) const;
  Parities parities_of(Node node);

  Graph& graph_;
  std::map<Node, Traits> traits_;
};

}  // namespace whorl::formula
