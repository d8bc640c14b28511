// Proves that an expression in k is even or odd, by bringing it and its mirror image to a normal
// form in which minus signs stand as far out as they can.
#include "formula/symmetry.hpp"

#include <algorithm>

namespace whorl::formula {
namespace {

bool is_one_of(Op op, std::initializer_list<Op> ops) { return std::ranges::count(ops, op) > 0; }

}  // namespace

SplitFactor FactorSymmetry::split(ComplexNode g) {
  const Parities re = parities_of(g.re);
  const Parities im = parities_of(g.im);
  return {{re.even, im.odd}, {im.even, graph_.negate(re.odd)}};
}

FactorSymmetry::Parities FactorSymmetry::parities_of(Node node) {
  const Traits traits = traits_of(node);
  const auto guarded = [&](Node part) {
    if (traits.at_origin || part == Graph::zero) return part;
    const Node is_origin =
        graph_.apply(Op::equal, graph_.variable(Variable::Kind::k_squared), Graph::zero);
    return graph_.apply(Op::select, is_origin, graph_.apply(Op::finite_or_zero, part), part);
  };
  if (traits.mirrored == traits.same) return {guarded(node), Graph::zero};
  if (traits.mirrored == graph_.negate(traits.same)) return {Graph::zero, guarded(node)};
  const Node half = graph_.number(0.5);
  return {guarded(graph_.multiply(half, graph_.add(node, traits.mirrored))),
          guarded(graph_.multiply(half, graph_.subtract(node, traits.mirrored)))};
}

FactorSymmetry::Traits FactorSymmetry::traits_of(Node root) {
  const auto is_settled = [&](Node node) {
    return traits_.contains(node) || !graph_.depends(node, on_wavevector);
  };
  traits_.try_emplace(Graph::zero, Traits{{}, {}, Graph::zero});
  for (const Node node : graph_.reachable({&root, 1}, is_settled)) {
    if (!traits_.contains(node)) traits_.emplace(node, traits_from_operands(node));
  }
  return traits_.at(root);
}

FactorSymmetry::Traits FactorSymmetry::traits_from_operands(Node node) {
  const Expression expression = graph_[node];
  const Op op = expression.op;
  if (!graph_.depends(node, on_wavevector)) return {node, node, node};
  if (op == Op::variable) {
    const bool is_odd = expression.variable.kind == Variable::Kind::wavenumber;
    return {node, is_odd ? graph_.negate(node) : node, Graph::zero};
  }

  const Traits a = traits_.at(expression.operands[0]);
  const Traits b = traits_.at(expression.operands[1]);
  const Traits c = traits_.at(expression.operands[2]);
  Traits traits{normal_form(op, a.same, b.same, c.same),
                normal_form(op, a.mirrored, b.mirrored, c.mirrored),
                {}};
  if (!a.at_origin || !b.at_origin || !c.at_origin) return traits;

  // An operation that can be singular is safe if it is known to give a finite number at k = 0.
  const Node origin = graph_.apply(op, *a.at_origin, *b.at_origin, *c.at_origin);
  const std::optional<double> number = graph_.number_of(origin);
  const bool may_be_singular =
      op == Op::divide ? graph_.depends(expression.operands[1], on_wavevector) &&
                             graph_.number_of(*b.at_origin).value_or(0) == 0
                       : !number && is_one_of(op, {Op::sqrt, Op::log, Op::log2, Op::log10, Op::asin,
                                                   Op::acos, Op::acosh, Op::atanh, Op::power});
  if (!may_be_singular && std::isfinite(number.value_or(0))) traits.at_origin = origin;
  return traits;
}

bool FactorSymmetry::has_minus(Node node) const {
  return graph_[node].op == Op::negate || graph_.number_of(node).value_or(0) < 0;
}

/// The graph itself moves signs out of products, quotients and the commonest functions.
Node FactorSymmetry::normal_form(Op op, Node a, Node b, Node c) {
  const auto minus = [&](Node node) { return graph_.negate(node); };
  if (op == Op::add) return normal_sum(a, b);
  if (op == Op::subtract) return normal_sum(a, minus(b));
  if (is_one_of(op, {Op::both, Op::either, Op::min, Op::max}) && b < a) std::swap(a, b);

  const bool is_odd = is_one_of(op, {Op::tan, Op::asin, Op::atan, Op::sinh, Op::asinh, Op::atanh});
  if (is_odd && has_minus(a)) return minus(graph_.apply(op, minus(a)));
  // The angle of a negative number is pi on either side, so atan2 is odd only if b is not negative.
  if (op == Op::atan2 && has_minus(a) && graph_.number_of(b).value_or(-1) >= 0) {
    return minus(graph_.apply(op, minus(a), b));
  }
  if (op == Op::select && has_minus(b == Graph::zero ? c : b)) {
    const Node if_true = minus(b);
    return minus(graph_.apply(op, a, if_true, minus(c)));
  }
  if (is_one_of(op, {Op::less, Op::less_or_equal, Op::equal, Op::unequal}) &&
      has_minus(graph_.depends(a, on_wavevector) ? a : b)) {
    const Node lower = minus(b);
    return graph_.apply(op, lower, minus(a));
  }
  return graph_.apply(op, a, b, c);
}

Node FactorSymmetry::normal_sum(Node a, Node b) {
  if (has_minus(a)) std::swap(a, b);
  if (!has_minus(b)) return graph_.add(a, b);
  const Node taken = graph_.negate(b);
  if (has_minus(a)) return graph_.negate(graph_.add(graph_.negate(a), taken));
  return a < taken ? graph_.subtract(a, taken) : graph_.negate(graph_.subtract(taken, a));
}

}  // namespace whorl::formula
