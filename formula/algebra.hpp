// The pointwise algebra of scalars, vectors and tensors. An operation throws a Mistake if the
// shapes of its operands do not suit it.
#pragma once

#include <span>
#include <string_view>

#include "formula/spectral.hpp"

namespace whorl::formula {

class Algebra {
 public:
  Algebra(Graph& graph, SpectralOperators& spectral)
      : graph_(graph), complex_(graph), spectral_(spectral) {}

  Tensor negate(const Tensor& a);
  Tensor add(const Tensor& a, const Tensor& b);
  Tensor subtract(const Tensor& a, const Tensor& b);
  Tensor multiply(const Tensor& a, const Tensor& b);
  Tensor divide(const Tensor& a, const Tensor& b);
  Tensor power(const Tensor& base, const Tensor& exponent);
  /// Either branch may be a plain 0 beside a vector or a tensor.
  Tensor choose(Node condition, const Tensor& a, const Tensor& b);

  /// Sums over the last index of `a` and the first of `b`, and conjugates neither. So for two
  /// tensors it is the matrix product.
  Tensor dot(const Tensor& a, const Tensor& b);
  Tensor cross(const Tensor& a, const Tensor& b);
  Tensor outer(const Tensor& a, const Tensor& b);
  Tensor trace(const Tensor& t);
  /// The sum of the squared moduli of all components, which for a real tensor is T:T.
  Node abs2(const Tensor& a);
  Node norm(const Tensor& a);

  static Tensor transpose(const Tensor& t);
  /// Makes a vector of three scalars, or a tensor of its three rows.
  static Tensor stacked(std::span<const Tensor> rows);
  /// Returns the component with these letters, such as "x" or "xy".
  static Tensor component(const Tensor& a, std::string_view letters);

 private:
  bool is_uniform_and_real(const Tensor& scalar) const;
  bool is_k(const Tensor& a) const;
  ComplexNode inner_product(const Tensor& a, const Tensor& b);

  Graph& graph_;
  ComplexArithmetic complex_;
  SpectralOperators& spectral_;
};

/// Throws a Mistake that names `function`, unless the rank of `a` is from `least` to `most`.
const Tensor& with_rank(const Tensor& a, int least, int most, std::string_view function);

}  // namespace whorl::formula
