// Hands the coefficients and factors of a sum down to its atoms, from the last node to the first.
#include "formula/terms.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace whorl::formula {
namespace {

/// What a part of the sum is multiplied by.
struct Weight {
  Node coefficient = Graph::one;
  Symbol factor = 1;
};

/// Such numbers go with the factor, where it can be seen that u/2 + u/2 - u is zero.
bool is_simple(double number) {
  return std::abs(number) <= 64 && 64 * number == std::round(64 * number);
}

class Splitter {
 public:
  Splitter(Graph& graph, bool rewrites) : graph_(graph), rewrites_(rewrites) {}

  Terms split(Node sum) {
    add(waiting_[sum], {});
    while (!waiting_.empty()) {
      const auto last = waiting_.extract(std::prev(waiting_.end()));
      for (const auto& [coefficient, factor] : last.mapped()) {
        hand_down(last.key(), {coefficient, factor});
      }
    }
    Terms terms;
    for (const auto& [atom, weights] : atoms_) {
      for (const auto& [coefficient, factor] : weights) {
        const auto [re, im] = factor.parts(graph_);
        if (!factor.is_zero()) terms.push_back({coefficient, {graph_, re, im}, atom});
      }
    }
    return terms;
  }

 private:
  using Weights = std::map<Node, Symbol>;  ///< the factor for each coefficient

  /// Definitions that use one another could double the number of coefficients at each level. So
  /// past a few, they are merged into one factor.
  void add(Weights& weights, Weight weight) const {
    constexpr std::size_t most = 8;
    if (weights.size() >= most && !weights.contains(weight.coefficient)) {
      weight = {Graph::one, Symbol(graph_, weight.coefficient) * weight.factor};
    }
    weights[weight.coefficient] += weight.factor;
  }

  void hand_down(Node node, Weight weight) {
    if (graph_.is_uniform(node)) return add(atoms_[Graph::one], scaled(weight, node));
    if (const Node inner = without_factors(node, weight); inner != node) {
      return add(waiting_[inner], weight);
    }
    const Expression expression = graph_[node];
    const auto [a, b, c] = expression.operands;
    if (expression.op == Op::add || expression.op == Op::subtract) {
      add(waiting_[a], weight);
      add(waiting_[b],
          {weight.coefficient, expression.op == Op::add ? weight.factor : -weight.factor});
    } else if (expression.op == Op::filter) {
      add(waiting_[a], {weight.coefficient, weight.factor * Symbol(graph_, b, c)});
    } else if (expression.op == Op::rewritable) {
      add(waiting_[rewrites_ ? b : a], weight);
    } else if (expression.op == Op::multiply) {
      const Node left = without_factors(a, weight);
      const Node product = graph_.multiply(left, without_factors(b, weight));
      add(atoms_[product], weight);
    } else {
      add(atoms_[node], weight);
    }
  }

  /// Returns what a node is a uniform multiple of, and moves that multiple into `weight`.
  Node without_factors(Node node, Weight& weight) const {
    for (;;) {
      const Op op = graph_[node].op;
      const auto [a, b, c] = graph_[node].operands;
      if (op == Op::negate) {
        weight.factor = -weight.factor;
        node = a;
      } else if (op == Op::multiply && (graph_.is_uniform(a) || graph_.is_uniform(b))) {
        weight = scaled(weight, graph_.is_uniform(a) ? a : b);
        node = graph_.is_uniform(a) ? b : a;
      } else if (op == Op::divide && graph_.is_uniform(b)) {
        weight = scaled(weight, graph_.divide(Graph::one, b));
        node = a;
      } else {
        return node;
      }
    }
  }

  Weight scaled(Weight weight, Node uniform) const {
    const Expression expression = graph_[uniform];
    if (expression.op == Op::number && is_simple(expression.number)) {
      return {weight.coefficient, expression.number * weight.factor};
    }
    if (expression.op == Op::negate || (expression.op == Op::number && expression.number < 0)) {
      return scaled({weight.coefficient, -weight.factor}, graph_.negate(uniform));
    }
    return {graph_.multiply(weight.coefficient, uniform), weight.factor};
  }

  Graph& graph_;
  bool rewrites_;
  std::map<Node, Weights> waiting_, atoms_;
};

}  // namespace

Terms terms_of(Graph& graph, Node sum, bool rewrites) {
  return Splitter(graph, rewrites).split(sum);
}

std::optional<int> component_of(const Graph& graph, Node atom) {
  const Expression expression = graph[atom];
  const bool is_component =
      expression.op == Op::variable && expression.variable.kind == Variable::Kind::component;
  return is_component ? std::optional(expression.variable.index) : std::nullopt;
}

bool Operands::is_band_limited(Node node) {
  while (std::ssize(is_band_limited_) <= node.id) {
    const Node next{static_cast<int>(is_band_limited_.size())};
    const Op op = (*graph_)[next].op;
    const auto [a, b, c] = (*graph_)[next].operands;
    const auto is = [&](Node operand) -> bool { return is_band_limited_[operand.id]; };
    const auto is_multiple = [&](Node of, Node by) { return is(of) && graph_->is_uniform(by); };
    is_band_limited_.push_back(op == Op::filter || component_of(*graph_, next) ||
                               (op == Op::negate && is(a)) ||
                               ((op == Op::add || op == Op::subtract) && is(a) && is(b)) ||
                               (op == Op::multiply && (is_multiple(a, b) || is_multiple(b, a))) ||
                               (op == Op::divide && is_multiple(a, b)));
  }
  return is_band_limited_[node.id];
}

std::vector<Node> Operands::arithmetic_of(std::span<const Node> roots) {
  std::set<Node> waiting(roots.begin(), roots.end());
  std::vector<Node> found;
  while (!waiting.empty()) {
    const Node node = found.emplace_back(waiting.extract(std::prev(waiting.end())).value());
    if (is_operand(node)) continue;
    const Expression expression = (*graph_)[node];
    const std::span<const Node> used = expression.used_operands();
    waiting.insert(used.begin(), expression.op == Op::rewritable ? used.begin() + 1 : used.end());
  }
  std::ranges::reverse(found);
  return found;
}

std::vector<Node> Operands::of(std::span<const Node> roots) {
  std::vector<Node> nodes = arithmetic_of(roots);
  std::erase_if(nodes, [&](Node node) { return !is_operand(node); });
  return nodes;
}

}  // namespace whorl::formula
