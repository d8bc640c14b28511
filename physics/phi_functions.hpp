// This file evaluates the phi functions of exponential integrators, which give the response of a
// linearly decaying mode to a force.
#pragma once

#include "core/portable.hpp"

namespace whorl {

/// Returns phi_0 to phi_3 for z = decay rate times time interval, where z >= 0:
///
///     phi_0 = exp(-z),   phi_(k+1) = (1 / k! - phi_k) / z
///
/// That recurrence loses digits at small z. There it is run backwards, from the Taylor series
/// phi_3 = sum_j (-z)^j / (j + 3)!. A Number is a double, or a SIMD vector of them.
template <class Number>
Array<Number, 4> phi_functions(const Number& z) {
  const auto forwards = [&]() -> Array<Number, 4> {
    const Number phi0 = exp(-z);
    const Number inverse = 1 / z;
    const Number phi1 = (1 - phi0) * inverse;
    const Number phi2 = (1 - phi1) * inverse;
    return {phi0, phi1, phi2, (0.5 - phi2) * inverse};
  };
  const auto backwards = [&]() -> Array<Number, 4> {
    constexpr int terms = 13;
    constexpr Array<double, terms> series = [] {
      Array<double, terms> inverse_factorials{1.0 / 6};
      for (int j = 1; j < terms; ++j) inverse_factorials[j] = inverse_factorials[j - 1] / (j + 3);
      return inverse_factorials;
    }();
    Number phi3 = 0;
    for (int j = terms - 1; j >= 0; --j) phi3 = series[j] - z * phi3;
    const Number phi2 = 0.5 - z * phi3;
    const Number phi1 = 1 - z * phi2;
    return {1 - z * phi1, phi1, phi2, phi3};
  };
  return if_less(z, 0.5, backwards, forwards);
}

}  // namespace whorl
