// Writes out sums and products of vectors and tensors in components.
#include "formula/algebra.hpp"

#include "formula/mistake.hpp"

namespace whorl::formula {
namespace {

template <class Combine>
Tensor part_by_part(const Tensor& a, const Tensor& b, const Combine& combine) {
  Tensor result{a.rank, {}, a.is_complex || b.is_complex};
  for (std::size_t i = 0; i < a.parts.size(); ++i) {
    result.parts.push_back(combine(a.parts[i], b.parts[i]));
  }
  return result;
}

/// Returns the rows of a tensor, or a vector as the only row.
std::vector<Tensor> rows_in(const Tensor& a) {
  if (a.rank == 1) return {a};
  std::vector<Tensor> rows;
  for (auto first = a.parts.begin(); first != a.parts.end(); first += 3) {
    rows.push_back({1, {first, first + 3}, a.is_complex});
  }
  return rows;
}

}  // namespace

const Tensor& with_rank(const Tensor& a, int least, int most, std::string_view function) {
  if (least <= a.rank && a.rank <= most) return a;
  throw Mistake("{} takes {}{}{}, not {}", function, Tensor::zeros(least).shape(),
                least < most ? " or " : "", least < most ? Tensor::zeros(most).shape() : "",
                a.shape());
}

bool Algebra::is_uniform_and_real(const Tensor& scalar) const {
  return scalar.parts[0].is_real() && graph_.is_uniform(scalar.parts[0].re);
}

bool Algebra::is_k(const Tensor& a) const {
  const Expression root = graph_[a.parts[0].re];
  const Expression square = graph_[root.operands[0]];
  return a.rank == 0 && !a.is_complex && root.op == Op::sqrt && square.op == Op::variable &&
         square.variable.kind == Variable::Kind::k_squared;
}

Tensor Algebra::negate(const Tensor& a) {
  Tensor result = a.mapped([&](ComplexNode part) { return complex_.negate(part); });
  result.is_solenoidal = a.is_solenoidal;
  return result;
}

Tensor Algebra::add(const Tensor& a, const Tensor& b) {
  if (a.rank != b.rank) throw Mistake("cannot add {} to {}", b.shape(), a.shape());
  Tensor sum = part_by_part(a, b, [&](auto p, auto q) { return complex_.add(p, q); });
  sum.is_solenoidal = spectral_.is_solenoidal(a) && spectral_.is_solenoidal(b);
  return sum;
}

Tensor Algebra::subtract(const Tensor& a, const Tensor& b) {
  if (a.rank != b.rank) throw Mistake("cannot subtract {} from {}", b.shape(), a.shape());
  Tensor difference = part_by_part(a, b, [&](auto p, auto q) { return complex_.subtract(p, q); });
  difference.is_solenoidal = spectral_.is_solenoidal(a) && spectral_.is_solenoidal(b);
  return difference;
}

Tensor Algebra::multiply(const Tensor& a, const Tensor& b) {
  if (a.rank > 0 && b.rank > 0) {
    throw Mistake("cannot multiply {} by {} with *; use dot, cross or outer", a.shape(), b.shape());
  }
  if (a.rank > 0) return multiply(b, a);
  if (is_k(a) && is_k(b)) return Tensor::scalar(spectral_.k_squared());
  Tensor product = b.mapped([&](ComplexNode part) { return complex_.multiply(a.parts[0], part); });
  product.is_complex = a.is_complex || b.is_complex;
  product.is_solenoidal = is_uniform_and_real(a) && spectral_.is_solenoidal(b);
  return product;
}

Tensor Algebra::divide(const Tensor& a, const Tensor& b) {
  if (b.rank > 0) throw Mistake("cannot divide by {}", b.shape());
  Tensor quotient = a.mapped([&](ComplexNode part) { return complex_.divide(part, b.parts[0]); });
  quotient.is_complex = a.is_complex || b.is_complex;
  quotient.is_solenoidal = is_uniform_and_real(b) && spectral_.is_solenoidal(a);
  return quotient;
}

Tensor Algebra::power(const Tensor& base, const Tensor& exponent) {
  if (exponent.rank > 0) throw Mistake("an exponent cannot be {}", exponent.shape());
  if (base.rank > 0) {
    throw Mistake("cannot raise {} to a power; abs2 gives the sum of its squares", base.shape());
  }
  if (base.is_complex || exponent.is_complex) {
    return {0, {complex_.power(base.parts[0], exponent.parts[0])}, true};
  }
  const std::optional<double> n = graph_.number_of(exponent.parts[0].re);
  if (!is_k(base) || !n || *n != std::round(*n) || std::abs(*n) > 64) {
    return Tensor::scalar(graph_.apply(Op::power, base.parts[0].re, exponent.parts[0].re));
  }
  // A whole power of k needs no root if it is even, and one if it is odd.
  const int whole = static_cast<int>(std::abs(*n));
  const int pairs = whole / 2;
  const Node square = spectral_.k_squared();
  const Node even = graph_.apply(Op::power, square, graph_.number(pairs));
  const Node all = whole % 2 == 0 ? even : graph_.multiply(even, base.parts[0].re);
  return Tensor::scalar(*n < 0 ? graph_.divide(Graph::one, all) : all);
}

Tensor Algebra::choose(Node condition, const Tensor& a, const Tensor& b) {
  if (a.rank != b.rank) {
    if (a.is_scalar_zero()) return choose(condition, Tensor::zeros(b.rank), b);
    if (b.is_scalar_zero()) return choose(condition, a, Tensor::zeros(a.rank));
    throw Mistake("cannot choose between {} and {}", a.shape(), b.shape());
  }
  return part_by_part(a, b, [&](ComplexNode p, ComplexNode q) -> ComplexNode {
    return {graph_.apply(Op::select, condition, p.re, q.re),
            graph_.apply(Op::select, condition, p.im, q.im)};
  });
}

ComplexNode Algebra::inner_product(const Tensor& a, const Tensor& b) {
  ComplexNode sum;
  for (int i = 0; i < 3; ++i) sum = complex_.add(sum, complex_.multiply(a.parts[i], b.parts[i]));
  for (Node ComplexNode::* const part : {&ComplexNode::re, &ComplexNode::im}) {
    const auto offer = [&](const Tensor& v, const Tensor& g) {
      return spectral_.with_flux_form(sum.*part, v,
                                      {g.parts[0].*part, g.parts[1].*part, g.parts[2].*part});
    };
    const Node offered = offer(a, b);
    sum.*part = offered != sum.*part ? offered : offer(b, a);
  }
  return sum;
}

Tensor Algebra::dot(const Tensor& a, const Tensor& b) {
  with_rank(a, 1, 2, "dot");
  with_rank(b, 1, 2, "dot");
  Tensor result{a.rank + b.rank - 2, {}, a.is_complex || b.is_complex};
  const std::vector<Tensor> columns = rows_in(b.rank == 2 ? transpose(b) : b);
  for (const Tensor& row : rows_in(a)) {
    for (const Tensor& column : columns) result.parts.push_back(inner_product(row, column));
  }
  return result;
}

Tensor Algebra::cross(const Tensor& a, const Tensor& b) {
  with_rank(a, 1, 1, "cross");
  with_rank(b, 1, 1, "cross");
  Tensor result{1, {}, a.is_complex || b.is_complex};
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    const int k = (i + 2) % 3;
    const ComplexNode first = complex_.multiply(a.parts[j], b.parts[k]);
    result.parts.push_back(complex_.subtract(first, complex_.multiply(a.parts[k], b.parts[j])));
  }
  return spectral_.with_stress_form(result, a, b);
}

Tensor Algebra::outer(const Tensor& a, const Tensor& b) {
  with_rank(a, 1, 1, "outer");
  with_rank(b, 1, 1, "outer");
  Tensor result{2, {}, a.is_complex || b.is_complex};
  for (const ComplexNode p : a.parts) {
    for (const ComplexNode q : b.parts) result.parts.push_back(complex_.multiply(p, q));
  }
  return result;
}

Tensor Algebra::trace(const Tensor& t) {
  with_rank(t, 2, 2, "trace");
  return {0, {complex_.add(complex_.add(t.parts[0], t.parts[4]), t.parts[8])}, t.is_complex};
}

Node Algebra::abs2(const Tensor& a) {
  Node sum = Graph::zero;
  for (const ComplexNode part : a.parts) sum = graph_.add(sum, complex_.abs2(part));
  return sum;
}

Node Algebra::norm(const Tensor& a) {
  if (a.rank == 0 && !a.has_imaginary_part()) return graph_.apply(Op::abs, a.parts[0].re);
  return graph_.apply(Op::sqrt, abs2(a));
}

Tensor Algebra::transpose(const Tensor& t) {
  Tensor result = with_rank(t, 2, 2, "transpose");
  for (int i = 0; i < 9; ++i) result.parts[i] = t.parts[3 * (i % 3) + i / 3];
  return result;
}

Tensor Algebra::stacked(std::span<const Tensor> rows) {
  Tensor result{rows[0].rank + 1, {}};
  for (const Tensor& row : rows) {
    if (row.rank != rows[0].rank || row.rank == 2) {
      throw Mistake("vector takes three scalars, or the three rows of a tensor");
    }
    result.parts.insert(result.parts.end(), row.parts.begin(), row.parts.end());
    result.is_complex = result.is_complex || row.is_complex;
  }
  return result;
}

Tensor Algebra::component(const Tensor& a, std::string_view letters) {
  if (a.rank == 0) {
    throw Mistake("a scalar has no components{}", a.is_complex ? "; use re(f) or im(f)" : "");
  }
  if (std::ssize(letters) != a.rank || letters.find_first_not_of("xyz") != std::string_view::npos) {
    throw Mistake("{} has no component {:.32}; it has {}", a.shape(), letters,
                  a.rank == 1 ? "x, y and z" : "xx, xy, ..., zz");
  }
  int index = 0;
  for (const char letter : letters) index = 3 * index + (letter - 'x');
  return {0, {a.parts[index]}, a.is_complex};
}

}  // namespace whorl::formula
