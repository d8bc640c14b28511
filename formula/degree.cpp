// Counts the band-limited factors of each node of a product.
#include "formula/degree.hpp"

#include <algorithm>

namespace whorl::formula {

ProductDegree degree_of(const Graph& graph, Operands& operands, Node product) {
  constexpr int unbounded = 1000;
  std::map<Node, int> degrees;
  bool varies_in_space = false;
  for (const Node node : operands.arithmetic_of(std::array{product})) {
    const Op op = graph[node].op;
    const auto of = [&](int i) { return degrees[graph[node].operands.at(i)]; };
    int degree = unbounded;
    if (operands.is_band_limited(node)) {
      degree = 1;
    } else if (!graph.depends(node, on_fields)) {
      degree = 0;
      varies_in_space = varies_in_space || graph.depends(node, on_position);
    } else if (op == Op::multiply) {
      degree = std::min(of(0) + of(1), unbounded);
    } else if (op == Op::add || op == Op::subtract) {
      degree = std::max(of(0), of(1));
    } else if (op == Op::negate || op == Op::rewritable || (op == Op::divide && of(1) == 0)) {
      degree = of(0);
    } else if (op == Op::select && of(0) == 0) {
      degree = std::max(of(1), of(2));
    }
    degrees[node] = degree;
  }
  const int degree = degrees.at(product);
  return {product, degree < unbounded ? std::optional(degree) : std::nullopt, varies_in_space};
}

}  // namespace whorl::formula
