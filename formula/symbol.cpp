// Writes out complex arithmetic in real and imaginary parts.
#include "formula/symbol.hpp"

namespace whorl::formula {
namespace {

using Parts = std::array<Node, 2>;

constexpr int n_banks = static_cast<int>(Bank::arbitrary) + 1;

}  // namespace

template <class Build>
Symbol Symbol::combined(const Symbol& a, const Symbol& b, double number, const Build& build) {
  Graph* const graph = a.graph_ != nullptr ? a.graph_ : b.graph_;
  if (graph == nullptr) return number;
  const Parts first = a.parts(*graph);
  const Parts result = build(*graph, first, b.parts(*graph));
  return {*graph, result[0], result[1]};
}

Symbol operator+(const Symbol& a, const Symbol& b) {
  return Symbol::combined(a, b, a.number_ + b.number_, [](Graph& g, Parts x, Parts y) {
    return Parts{g.add(x[0], y[0]), g.add(x[1], y[1])};
  });
}

Symbol operator-(const Symbol& a, const Symbol& b) {
  return Symbol::combined(a, b, a.number_ - b.number_, [](Graph& g, Parts x, Parts y) {
    return Parts{g.subtract(x[0], y[0]), g.subtract(x[1], y[1])};
  });
}

Symbol operator*(const Symbol& a, const Symbol& b) {
  return Symbol::combined(a, b, a.number_ * b.number_, [](Graph& g, Parts x, Parts y) {
    const std::array products{g.multiply(x[0], y[0]), g.multiply(x[1], y[1]),
                              g.multiply(x[0], y[1]), g.multiply(x[1], y[0])};
    return Parts{g.subtract(products[0], products[1]), g.add(products[2], products[3])};
  });
}

Symbol operator/(const Symbol& a, const Symbol& b) {
  if (b.parts_[1] != Graph::zero) return a * conj(b) / inner(b, b);
  return Symbol::combined(a, b, a.number_ / b.number_, [](Graph& g, Parts x, Parts y) {
    return Parts{g.divide(x[0], y[0]), g.divide(x[1], y[0])};
  });
}

Symbol real(const Symbol& z) { return z.graph_ != nullptr ? Symbol(*z.graph_, z.parts_[0]) : z; }

Symbol conj(const Symbol& z) {
  return z.graph_ != nullptr ? Symbol(*z.graph_, z.parts_[0], z.graph_->negate(z.parts_[1])) : z;
}

/// `z` must be in a graph, or be 0.
Symbol times_i(const Symbol& z) {
  return z.is_zero() ? z : Symbol(*z.graph_, z.graph_->negate(z.parts_[1]), z.parts_[0]);
}

Symbol exp(const Symbol& z) {
  const Symbol size = of_reals(Op::exp, z);
  if (z.parts_[1] == Graph::zero) return size;
  const Symbol angle(*z.graph_, z.parts_[1]);
  return size * (of_reals(Op::cos, angle) + times_i(of_reals(Op::sin, angle)));
}

Symbol abs(const Symbol& z) {
  if (z.parts_[1] == Graph::zero) return of_reals(Op::abs, z);
  if (z.parts_[0] == Graph::zero) return abs(times_i(z));
  return of_reals(Op::sqrt, inner(z, z));
}

Symbol of_reals(Op op, const Symbol& a, const Symbol& b) {
  return Symbol::combined(
      a, b, operate(op, a.number_, b.number_, 0.0),
      [op](Graph& g, Parts x, Parts y) { return Parts{g.apply(op, x[0], y[0])}; });
}

Symbol select(const Symbol& condition, const Symbol& chosen, const Symbol& other) {
  if (condition.graph_ == nullptr) return condition.number_ != 0 ? chosen : other;
  Graph& graph = *condition.graph_;
  const Parts a = chosen.parts(graph);
  const Parts b = other.parts(graph);
  const Node re = graph.apply(Op::select, condition.parts_[0], a[0], b[0]);
  return {graph, re, graph.apply(Op::select, condition.parts_[0], a[1], b[1])};
}

ModePart ModePart::of(Variable variable) {
  return {static_cast<Bank>(variable.index / 2 % n_banks), variable.index / 2 / n_banks,
          variable.index % 2 == 1};
}

Symbol ModeSymbols::k(int axis) const {
  return (*this)(active_[axis] ? graph_->variable(Variable::Kind::wavenumber, axis) : Graph::zero);
}

Symbol ModeSymbols::value(Bank bank, int component) const {
  const int index = 2 * (component * n_banks + static_cast<int>(bank));
  const Node re = graph_->variable(Variable::Kind::mode, index);
  return {*graph_, re, graph_->variable(Variable::Kind::mode, index + 1)};
}

std::vector<Symbol> ModeSymbols::values(Bank bank, int first, int count) const {
  std::vector<Symbol> all;
  all.reserve(count);
  for (int i = 0; i < count; ++i) all.push_back(value(bank, first + i));
  return all;
}

std::vector<Symbol> ModeSymbols::solenoidal(std::vector<Symbol> vector) const {
  Symbol along;
  for (int axis = 0; axis < 3; ++axis) along += k(axis) * vector[axis];
  along = inverse_k2() * along;
  for (int axis = 0; axis < 3; ++axis) vector[axis] = vector[axis] - along * k(axis);
  return vector;
}

Symbol ModeSymbols::at(const Symbol& symbol, const Vec3<Symbol>& k, const Symbol& k2) const {
  const Parts parts = symbol.parts(*graph_);
  const std::vector<Node> moved = graph_->replaced(parts, [&](Node node) -> std::optional<Node> {
    if (!graph_->depends(node, on_wavevector)) return node;
    const Expression expression = (*graph_)[node];
    if (expression.op != Op::variable) return std::nullopt;
    const bool is_k2 = expression.variable.kind == Variable::Kind::k_squared;
    return (is_k2 ? k2 : k[expression.variable.index]).parts(*graph_)[0];
  });
  return {*graph_, moved[0], moved[1]};
}

}  // namespace whorl::formula
