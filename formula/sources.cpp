#include "formula/sources.hpp"

#include <algorithm>
#include <set>

namespace whorl::formula {
namespace {

std::vector<Node> parts_of(Graph& graph, const Terms& terms) {
  std::vector<Node> parts;
  for (const Term& term : terms) {
    const auto [re, im] = term.factor.parts(graph);
    parts.insert(parts.end(), {term.coefficient, term.atom, re, im});
  }
  return parts;
}

}  // namespace

bool has_source(Graph& graph, const Terms& terms) {
  std::vector<Node> atoms;
  for (const Term& term : terms) atoms.push_back(term.atom);
  std::map<Node, Node> at_rest{{Graph::zero, Graph::zero}};
  for (const Node node : graph.reachable(atoms)) {
    const Expression old = graph[node];
    const auto now = [&](int i) { return at_rest.at(old.operands.at(i)); };
    const bool is_linear = old.op == Op::filter || old.op == Op::mean || old.op == Op::rewritable;
    if (component_of(graph, node) || (is_linear && now(0) == Graph::zero)) {
      at_rest[node] = Graph::zero;
    } else if (is_linear || old.op == Op::number || old.op == Op::variable) {
      at_rest[node] = node;
    } else {
      at_rest[node] = graph.apply(old.op, now(0), now(1), now(2));
    }
  }
  return std::ranges::any_of(atoms, [&](Node atom) { return at_rest.at(atom) != Graph::zero; });
}

std::vector<Node> functions_of_time(Graph& graph, const Terms& terms) {
  const std::vector<Node> parts = parts_of(graph, terms);
  std::set<Node> with_means;
  for (const Node node : graph.reachable(parts)) {
    const Expression expression = graph[node];
    const auto has_mean = [&](Node operand) { return with_means.contains(operand); };
    if (expression.op == Op::mean || expression.variable.kind == Variable::Kind::held ||
        std::ranges::any_of(expression.used_operands(), has_mean)) {
      with_means.insert(node);
    }
  }
  const auto is_given = [&](Node node) {
    return !graph.depends(node, on_fields | on_wavevector) && !with_means.contains(node);
  };
  std::vector<Node> found = graph.reachable(parts, is_given);
  std::erase_if(found, [&](Node node) { return !is_given(node) || !graph.depends(node, on_time); });
  return found;
}

}  // namespace whorl::formula
