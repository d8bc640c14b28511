// Applies the chain rule from a product down to its operands.
#include "formula/derivative.hpp"

#include <algorithm>
#include <numbers>

namespace whorl::formula {
namespace {

/// The derivatives of the operation `node` with respect to each of its operands.
std::array<Symbol, 3> partial_derivatives(Graph& graph, Node node) {
  const Expression expression = graph[node];
  const Symbol value(graph, node);
  const Symbol a(graph, expression.operands[0]);
  const Symbol b(graph, expression.operands[1]);
  const auto root = [](const Symbol& x) { return of_reals(Op::sqrt, x); };
  const auto either = [](const Symbol& first) { return std::array<Symbol, 3>{first, 1 - first}; };
  // clang-format off
  switch (expression.op) {
    case Op::rewritable: case Op::finite_or_zero: return {1};
    case Op::negate: return {-1};
    case Op::abs: return {of_reals(Op::sign, a)};
    case Op::sqrt: return {0.5 / value};
    case Op::exp: return {value};
    case Op::log: return {1 / a};
    case Op::log2: return {std::numbers::log2e / a};
    case Op::log10: return {std::numbers::log10e / a};
    case Op::sin: return {of_reals(Op::cos, a)};
    case Op::cos: return {-of_reals(Op::sin, a)};
    case Op::tan: return {1 + value * value};
    case Op::asin: return {1 / root(1 - a * a)};
    case Op::acos: return {-1 / root(1 - a * a)};
    case Op::atan: return {1 / (1 + a * a)};
    case Op::sinh: return {of_reals(Op::cosh, a)};
    case Op::cosh: return {of_reals(Op::sinh, a)};
    case Op::tanh: return {1 - value * value};
    case Op::asinh: return {1 / root(a * a + 1)};
    case Op::acosh: return {1 / root(a * a - 1)};
    case Op::atanh: return {1 / (1 - a * a)};
    case Op::inverse_or_zero: return {-value * value};
    case Op::add: return {1, 1};
    case Op::subtract: return {1, -1};
    case Op::multiply: return {b, a};
    case Op::divide: return {1 / b, -value / b};
    case Op::power: return {b * of_reals(Op::power, a, b - 1), value * of_reals(Op::log, a)};
    case Op::atan2: return {b / (a * a + b * b), -a / (a * a + b * b)};
    case Op::min: return either(of_reals(Op::less, a, b));
    case Op::max: return either(of_reals(Op::less, b, a));
    case Op::select: return {0, select(a, 1, 0), select(a, 0, 1)};
    default: return {};
  }
  // clang-format on
}

}  // namespace

std::map<Node, Symbol> derivatives_of(Graph& graph, Operands& operands, Node product) {
  std::vector<Node> nodes = operands.arithmetic_of(std::array{product});
  std::ranges::reverse(nodes);
  std::map<Node, Symbol> derivatives{{product, Symbol(graph, Graph::one)}};
  for (const Node node : nodes) {
    if (operands.is_operand(node) || !derivatives.contains(node)) continue;
    const Symbol outer = derivatives.extract(node).mapped();
    if (!graph.depends(node, on_fields | on_time)) continue;
    const std::array<Symbol, 3> partials = partial_derivatives(graph, node);
    for (int i = 0; i < 3; ++i) {
      const Node operand = graph[node].operands.at(i);
      if (graph.depends(operand, on_fields | on_time) && !partials.at(i).is_zero()) {
        derivatives[operand] += outer * partials.at(i);
      }
    }
  }
  return derivatives;
}

}  // namespace whorl::formula
