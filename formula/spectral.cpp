// Defines each spectral operator by the factors with which it multiplies the modes.
#include "formula/spectral.hpp"

namespace whorl::formula {

SpectralOperators::SpectralOperators(Graph& graph, const Grid& grid)
    : graph_(graph), complex_(graph), symmetry_(graph), cut_(grid.cut()) {}

Node SpectralOperators::wavenumber(int axis) {
  return cut_[axis] > 0 ? graph_.variable(Variable::Kind::wavenumber, axis) : Graph::zero;
}

Node SpectralOperators::filtered(Node f, ComplexNode factor) {
  const Expression expression = graph_[f];
  if (expression.op == Op::negate) return graph_.negate(filtered(expression.operands[0], factor));
  if (graph_.is_uniform(f)) {
    if (const auto mean_factor = symmetry_.at_origin(factor.re)) {
      return *mean_factor == Graph::zero ? Graph::zero : graph_.multiply(f, *mean_factor);
    }
  }
  return graph_.apply(Op::filter, f, factor.re, factor.im);
}

Tensor SpectralOperators::filtered(const Tensor& f, ComplexNode factor) {
  Tensor result = f.mapped([&](ComplexNode part) -> ComplexNode {
    return {filtered(part.re, factor), filtered(part.im, factor)};
  });
  result.is_solenoidal = is_solenoidal(f);
  return result;
}

Tensor SpectralOperators::derivative(const Tensor& f, int axis) {
  return filtered(f, {Graph::zero, wavenumber(axis)});
}

Tensor SpectralOperators::grad(const Tensor& f) {
  Tensor result{f.rank + 1, {}, f.is_complex};
  for (int axis = 0; axis < 3; ++axis) {
    for (const ComplexNode part : derivative(f, axis).parts) result.parts.push_back(part);
  }
  return result;
}

Tensor SpectralOperators::div(const Tensor& f) {
  Tensor result = Tensor::zeros(f.rank - 1);
  result.is_complex = f.is_complex;
  auto part = f.parts.begin();
  for (int axis = 0; axis < 3; ++axis) {
    for (ComplexNode& sum : result.parts) {
      sum = complex_.add(sum, {derivative(part->re, axis), derivative(part->im, axis)});
      ++part;
    }
  }
  return result;
}

Tensor SpectralOperators::curl(const Tensor& v) {
  const auto slope = [&](int axis, int component) -> ComplexNode {
    const ComplexNode part = v.parts[component % 3];
    return {derivative(part.re, axis % 3), derivative(part.im, axis % 3)};
  };
  Tensor result{1, {}, v.is_complex, true};
  for (int i = 0; i < 3; ++i) {
    const ComplexNode first = slope(i + 1, i + 2);
    result.parts.push_back(complex_.subtract(first, slope(i + 2, i + 1)));
  }
  return result;
}

Tensor SpectralOperators::lap(const Tensor& f) { return filtered(f, {graph_.negate(k_squared())}); }

Tensor SpectralOperators::inv_lap(const Tensor& f) {
  return filtered(f, {graph_.negate(graph_.apply(Op::inverse_or_zero, k_squared()))});
}

Tensor SpectralOperators::truncate(const Tensor& f) { return filtered(f, {Graph::one}); }

/// The factors are delta_ij - k_i k_j / k^2, so the mean is kept.
Tensor SpectralOperators::project(const Tensor& v) {
  const Node inverse = graph_.apply(Op::inverse_or_zero, k_squared());
  const Triple k{wavenumber(0), wavenumber(1), wavenumber(2)};
  Tensor result{1, std::vector<ComplexNode>(3), v.is_complex, true};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      const Node along_k = graph_.multiply(graph_.multiply(k.at(i), k.at(j)), inverse);
      const ComplexNode factor{graph_.subtract(i == j ? Graph::one : Graph::zero, along_k)};
      result.parts[i] = complex_.add(
          result.parts[i], {filtered(v.parts[j].re, factor), filtered(v.parts[j].im, factor)});
    }
  }
  return result;
}

Tensor SpectralOperators::filter(const Tensor& f, ComplexNode g) {
  const SplitFactor factor = symmetry_.split(g);
  Tensor result = filtered(f, factor.real);
  if (factor.imaginary == ComplexNode{}) return result;

  const Tensor imaginary = filtered(f, factor.imaginary);
  for (std::size_t i = 0; i < result.parts.size(); ++i) {
    const ComplexNode turned = complex_.multiply({Graph::zero, Graph::one}, imaginary.parts[i]);
    result.parts[i] = complex_.add(result.parts[i], turned);
  }
  result.is_complex = true;
  return result;
}

Node SpectralOperators::differentiated(Node node) {
  const Expression expression = graph_[node];
  if (expression.op == Op::negate) return graph_.negate(differentiated(expression.operands[0]));
  return expression.op == Op::filter ? expression.operands[0] : Graph::zero;
}

/// True for fields, filters, and their sums with uniform coefficients.
bool SpectralOperators::has_only_retained_modes(Node node) {
  while (std::ssize(is_retained_) <= node.id) {
    const Node next{static_cast<int>(is_retained_.size())};
    const Expression expression = graph_[next];
    const Op op = expression.op;
    const auto [a, b, unused] = expression.operands;
    const bool is_linear = op == Op::negate || op == Op::add || op == Op::subtract ||
                           (op == Op::multiply && graph_.is_uniform(a)) ||
                           ((op == Op::multiply || op == Op::divide) && graph_.is_uniform(b));
    const bool is_field =
        op == Op::variable && expression.variable.kind == Variable::Kind::component;
    is_retained_.push_back(graph_.is_uniform(next) || is_field || op == Op::filter ||
                           (is_linear && is_retained_[a.id] && is_retained_[b.id]));
  }
  return is_retained_[node.id];
}

bool SpectralOperators::is_solenoidal(const Tensor& v) {
  if (v.rank != 1 || v.has_imaginary_part()) return false;
  if (v.is_solenoidal) return true;
  const Triple c{v.parts[0].re, v.parts[1].re, v.parts[2].re};
  if (!graph_.is_uniform(c[2]) && (cut_[2] > 0 || !has_only_retained_modes(c[2]))) return false;
  if (graph_.is_uniform(c[0]) && graph_.is_uniform(c[1])) return true;

  const Node stream = differentiated(c[1] != Graph::zero ? c[1] : graph_.negate(c[0]));
  return c[0] == graph_.negate(derivative(stream, 1)) && c[1] == derivative(stream, 0);
}

Node SpectralOperators::divergence_of_flux(const Tensor& v, Node f) {
  return div(v.mapped([&](ComplexNode part) { return ComplexNode{graph_.multiply(part.re, f)}; }))
      .parts[0]
      .re;
}

Node SpectralOperators::with_flux_form(Node written, const Tensor& v, const Triple& g) {
  Node f = differentiated(g[0] != Graph::zero ? g[0] : g[1] != Graph::zero ? g[1] : g[2]);
  if (f == Graph::zero || !is_solenoidal(v) ||
      g != Triple{derivative(f, 0), derivative(f, 1), derivative(f, 2)}) {
    return written;
  }
  if (!has_only_retained_modes(f)) f = filtered(f, {Graph::one});
  return graph_.apply(Op::rewritable, written, divergence_of_flux(v, f));
}

/// cross(curl(v), v) = div(outer(v, v)) - grad(dot(v, v)) / 2
Tensor SpectralOperators::with_stress_form(Tensor written, const Tensor& a, const Tensor& b) {
  const bool is_curl_first = is_solenoidal(b) && a.parts == curl(b).parts;
  if (!is_curl_first && !(is_solenoidal(a) && b.parts == curl(a).parts)) return written;

  const Tensor& v = is_curl_first ? b : a;
  Node square = Graph::zero;
  for (const ComplexNode part : v.parts) square = graph_.add(square, complex_.abs2(part));
  const Node two = graph_.number(2);
  for (int j = 0; j < 3; ++j) {
    const Node advection = divergence_of_flux(v, v.parts[j].re);
    const Node other = graph_.subtract(advection, graph_.divide(derivative(square, j), two));
    Node& part = written.parts[j].re;
    part = graph_.apply(Op::rewritable, part, is_curl_first ? other : graph_.negate(other));
  }
  return written;
}

}  // namespace whorl::formula
