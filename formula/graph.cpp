// Adds expressions to a Graph in their simplest form, and walks over them.
#include "formula/graph.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "core/error.hpp"

namespace whorl::formula {
namespace {

unsigned dependence_of(Variable variable) {
  using enum Variable::Kind;
  switch (variable.kind) {
    case parameter:
      return on_parameters;
    case time:
    case mean:
    case held:
    case of_stage:
      return on_time;
    case coordinate:
      return on_x << static_cast<unsigned>(variable.index);
    case wavenumber:
    case k_squared:
      return on_wavevector;
    default:
      return on_fields;
  }
}

bool is_among(Op op, std::initializer_list<Op> ops) { return std::ranges::count(ops, op) > 0; }

}  // namespace

Graph::Graph() {
  number(0);
  number(1);
}

Node Graph::stored(const Expression& expression) {
  const auto [place, is_new] =
      known_.try_emplace({expression.op, expression.operands,
                          std::bit_cast<Index>(expression.number), expression.variable},
                         Node{size()});
  if (is_new && size() == most_nodes) {
    known_.erase(place);
    throw BadInput("written out in components, the formulas have more than {} operations",
                   most_nodes);
  }
  if (is_new) nodes_.push_back(expression);
  return place->second;
}

Node Graph::number(double value) { return stored({Op::number, {}, value == 0 ? 0 : value}); }

Node Graph::variable(Variable::Kind kind, int index) {
  return stored({Op::variable, {}, 0, {kind, index}, dependence_of({kind, index})});
}

std::optional<double> Graph::number_of(Node node) const {
  const Expression& expression = nodes_[node.id];
  return expression.op == Op::number ? std::optional(expression.number) : std::nullopt;
}

Node Graph::apply(Op op, Node a, Node b, Node c) {
  if (is_among(op, {Op::add, Op::multiply, Op::equal, Op::unequal}) && b < a) std::swap(a, b);
  if (op < Op::number && number_of(a) && number_of(b) && number_of(c)) {
    return number(operate(op, nodes_[a.id].number, nodes_[b.id].number, nodes_[c.id].number));
  }
  if (const std::optional<Node> simpler = simplified(op, a, b, c)) return *simpler;
  if (const std::optional<Node> simpler = without_signs(op, a, b)) return *simpler;

  unsigned dependence = nodes_[a.id].dependence | nodes_[b.id].dependence | nodes_[c.id].dependence;
  if (op == Op::filter) dependence = (dependence & ~on_wavevector) | on_fields;
  if (op == Op::mean) dependence = on_time;
  return stored({op, {a, b, c}, 0, {}, dependence});
}

/// The operands of a sum or a product are in order, so a 0 or a 1 among them comes first.
std::optional<Node> Graph::simplified(Op op, Node a, Node b, Node c) {
  if (op == Op::copy) return a;
  if (op == Op::negate && nodes_[a.id].op == Op::negate) return nodes_[a.id].operands[0];
  if (op == Op::select && (number_of(a) || b == c)) return a == zero ? c : b;
  if (op == Op::filter && (a == zero || (b == zero && c == zero))) return zero;
  if (op == Op::mean && is_uniform(a)) return a;
  if (op == Op::rewritable && (a == b || a == zero)) return a;
  if (const std::optional<double> exponent = number_of(b); op == Op::power && exponent) {
    if (*exponent == 0.5) return apply(Op::sqrt, a);
    if (std::abs(*exponent) <= 32 && *exponent == std::round(*exponent)) {
      return whole_power(a, static_cast<int>(*exponent));
    }
  }
  return without_zeros_and_ones(op, a, b);
}

std::optional<Node> Graph::without_zeros_and_ones(Op op, Node a, Node b) {
  if (op == Op::add && a == zero) return b;
  if (op == Op::subtract && b == zero) return a;
  if (op == Op::subtract && a == zero) return negate(b);
  if (op == Op::multiply && a <= one) return a == zero ? zero : b;
  if (op == Op::multiply && number_of(a) == -1) return negate(b);
  if (op == Op::multiply && number_of(b) == -1) return negate(a);
  if (op == Op::divide && (a == zero || b == one)) return a;
  return std::nullopt;
}

/// Moves minus signs outwards, where they cancel or turn a sum into a difference.
std::optional<Node> Graph::without_signs(Op op, Node a, Node b) {
  const auto negated = [&](Node node) {
    return nodes_[node.id].op == Op::negate ? std::optional(nodes_[node.id].operands[0])
                                            : std::nullopt;
  };
  const std::optional<Node> minus_a = negated(a);
  const std::optional<Node> minus_b = negated(b);
  if (minus_a && is_among(op, {Op::abs, Op::cos, Op::cosh})) return apply(op, *minus_a);
  if (minus_a && is_among(op, {Op::sign, Op::sin, Op::tanh, Op::multiply, Op::divide})) {
    return negate(apply(op, *minus_a, b));
  }
  if (minus_b && is_among(op, {Op::multiply, Op::divide})) return negate(apply(op, a, *minus_b));
  if (minus_b && op == Op::subtract) return add(a, *minus_b);
  if (minus_b && op == Op::add) return subtract(a, *minus_b);
  if (minus_a && op == Op::add) return subtract(b, *minus_a);
  return std::nullopt;
}

Node Graph::whole_power(Node base, int exponent) {
  if (exponent < 0) return divide(one, whole_power(base, -exponent));
  if (exponent == 0) return one;
  const Node half = whole_power(base, exponent / 2);
  return multiply(multiply(half, half), exponent % 2 == 1 ? base : one);
}

std::vector<Node> Graph::reachable(std::span<const Node> roots,
                                   const std::function<bool(Node)>& stops) const {
  std::set<Node> waiting(roots.begin(), roots.end());
  std::vector<Node> found;
  while (!waiting.empty()) {
    const Node node = found.emplace_back(waiting.extract(std::prev(waiting.end())).value());
    if (stops && stops(node)) continue;
    for (const Node operand : nodes_[node.id].used_operands()) waiting.insert(operand);
  }
  std::ranges::reverse(found);
  return found;
}

std::vector<Node> Graph::replaced(std::span<const Node> roots,
                                  const std::function<std::optional<Node>(Node)>& replacement) {
  std::map<Node, Node> now{{zero, zero}};
  const auto is_replaced = [&](Node node) {
    const std::optional<Node> other = node == zero ? zero : replacement(node);
    if (other) now[node] = *other;
    return other.has_value();
  };
  for (const Node node : reachable(roots, is_replaced)) {
    if (now.contains(node)) continue;
    const Expression old = nodes_[node.id];
    const auto [a, b, c] = old.operands;
    now[node] = old.used_operands().empty() ? node : apply(old.op, now.at(a), now.at(b), now.at(c));
  }
  std::vector<Node> results;
  for (const Node root : roots) results.push_back(now.at(root));
  return results;
}

std::vector<double> Graph::evaluate(std::span<const Node> roots,
                                    const std::function<double(Variable)>& value_of) const {
  std::map<Node, double> values;
  for (const Node node : reachable(roots)) {
    const Expression& expression = nodes_[node.id];
    const auto [a, b, c] = expression.operands;
    if (expression.op > Op::variable) throw Failure("a spectral operator has no single value");
    values[node] = expression.op == Op::number ? expression.number
                   : expression.op == Op::variable
                       ? value_of(expression.variable)
                       : operate(expression.op, values[a], values[b], values[c]);
  }
  std::vector<double> results;
  for (const Node root : roots) results.push_back(values.at(root));
  return results;
}

}  // namespace whorl::formula
