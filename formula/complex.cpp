// Has the formulas for complex products, quotients, exponentials, roots and powers.
#include "formula/complex.hpp"

namespace whorl::formula {

/// A part that is absent stays absent, even beside an infinite number.
Node ComplexArithmetic::product(Node a, Node b) const {
  return a == Graph::zero || b == Graph::zero ? Graph::zero : graph_.multiply(a, b);
}

/// Turns a - a into 0, so that conj(f) * f and f + conj(f) are seen to be real.
Node ComplexArithmetic::cancelled(Node node) const {
  const Expression expression = graph_[node];
  const bool cancels =
      expression.op == Op::subtract && expression.operands[0] == expression.operands[1];
  return cancels ? Graph::zero : node;
}

ComplexNode ComplexArithmetic::from_polar(Node modulus, Node angle) const {
  return {product(modulus, graph_.apply(Op::cos, angle)),
          product(modulus, graph_.apply(Op::sin, angle))};
}

ComplexNode ComplexArithmetic::negate(ComplexNode a) const {
  return {graph_.negate(a.re), graph_.negate(a.im)};
}

ComplexNode ComplexArithmetic::add(ComplexNode a, ComplexNode b) const {
  return {graph_.add(a.re, b.re), cancelled(graph_.add(a.im, b.im))};
}

ComplexNode ComplexArithmetic::subtract(ComplexNode a, ComplexNode b) const {
  if (a.is_real() && b.is_real()) return {graph_.subtract(a.re, b.re)};
  return {cancelled(graph_.subtract(a.re, b.re)), cancelled(graph_.subtract(a.im, b.im))};
}

ComplexNode ComplexArithmetic::multiply(ComplexNode a, ComplexNode b) const {
  if (a.is_real() && b.is_real()) return {graph_.multiply(a.re, b.re)};
  const ComplexNode first{product(a.re, b.re), product(a.re, b.im)};
  const ComplexNode second{graph_.negate(product(a.im, b.im)), product(a.im, b.re)};
  return add(first, second);
}

ComplexNode ComplexArithmetic::divide(ComplexNode a, ComplexNode b) const {
  if (!b.is_real()) {
    a = multiply(a, conj(b));
    b = {abs2(b)};
  }
  return {graph_.divide(a.re, b.re), a.is_real() ? Graph::zero : graph_.divide(a.im, b.re)};
}

Node ComplexArithmetic::abs2(ComplexNode a) const {
  const Node real_square = graph_.multiply(a.re, a.re);
  return graph_.add(real_square, graph_.multiply(a.im, a.im));
}

ComplexNode ComplexArithmetic::exp(ComplexNode a) const {
  return from_polar(graph_.apply(Op::exp, a.re), a.im);
}

ComplexNode ComplexArithmetic::log(ComplexNode a) const {
  const Node half = graph_.number(0.5);
  return {graph_.multiply(half, graph_.apply(Op::log, abs2(a))),
          graph_.apply(Op::atan2, a.im, a.re)};
}

/// The larger part is sqrt((|a| + |re a|) / 2), in which nothing cancels. The smaller follows from
/// 2 re im = im a.
ComplexNode ComplexArithmetic::sqrt(ComplexNode a) const {
  const Node half = graph_.number(0.5);
  const Node modulus = graph_.apply(Op::sqrt, abs2(a));
  const Node sum = graph_.add(modulus, graph_.apply(Op::abs, a.re));
  const Node larger = graph_.apply(Op::sqrt, graph_.multiply(half, sum));
  const Node half_im = graph_.multiply(half, a.im);
  const Node smaller = product(half_im, graph_.apply(Op::inverse_or_zero, larger));
  const Node is_left = graph_.apply(Op::less, a.re, Graph::zero);
  const Node is_below = graph_.apply(Op::less, a.im, Graph::zero);
  const Node signed_larger = graph_.apply(Op::select, is_below, graph_.negate(larger), larger);
  return {graph_.apply(Op::select, is_left, graph_.apply(Op::abs, smaller), larger),
          graph_.apply(Op::select, is_left, signed_larger, smaller)};
}

ComplexNode ComplexArithmetic::power(ComplexNode base, ComplexNode exponent) const {
  if (!exponent.is_real()) {
    const ComplexNode result = exp(multiply(exponent, log(base)));
    const Node square = abs2(base);
    return {graph_.apply(Op::select, square, result.re, Graph::zero),
            graph_.apply(Op::select, square, result.im, Graph::zero)};
  }
  if (const std::optional<double> n = graph_.number_of(exponent.re);
      n && std::abs(*n) <= 32 && *n == std::round(*n)) {
    ComplexNode result{Graph::one};
    for (int i = 0; i < std::abs(*n); ++i) result = multiply(result, base);
    return *n < 0 ? divide({Graph::one}, result) : result;
  }
  const Node modulus = graph_.apply(Op::power, graph_.apply(Op::sqrt, abs2(base)), exponent.re);
  return from_polar(modulus, product(exponent.re, graph_.apply(Op::atan2, base.im, base.re)));
}

}  // namespace whorl::formula
