// Lets two real rows a and b share one complex transform, as a + i b.
#pragma once

#include "core/portable.hpp"

namespace whorl {

/// Returns mode m of a + i b, given the modes |m| of the real rows a and b.
template <class Real>
constexpr Complex<Real> paired(Complex<Real> a, Complex<Real> b, bool is_negative) {
  const Real sign = is_negative ? -1 : 1;  // a negative mode is the conjugate
  return {a.re - sign * b.im, sign * a.im + b.re};
}

/// Returns the modes m of a and of b, given the modes m and -m of a + i b.
template <class Real>
constexpr Array<Complex<Real>, 2> parted(Complex<Real> mode, Complex<Real> opposite) {
  return {Real{0.5} * (mode + conj(opposite)), Real{0.5} * times_i(conj(opposite) - mode)};
}

}  // namespace whorl
