// Defines what an equation set sees of spectral space: one wavevector, and the vector calculus of
// its Fourier coefficients. A field is f(x) = sum_k f_hat(k) exp(i k.x).
#pragma once

#include "core/portable.hpp"

namespace whorl {

template <class Real>
struct Mode {
  Vec3<Real> k;
  Wide<Real> k2;  ///< |k|^2; in double, because its powers overflow single precision
};

/// The Fourier coefficients of N components at one mode.
template <class Real, int N>
using Hats = Array<Complex<Real>, N>;

template <class Real>
using Vec3Hat = Hats<Real, 3>;

template <class Real>
constexpr Complex<Real> divergence(const Mode<Real>& mode, const Vec3Hat<Real>& v_hat) {
  return times_i(dot(mode.k, v_hat));
}

template <class Real>
constexpr Vec3Hat<Real> curl(const Mode<Real>& mode, const Vec3Hat<Real>& v_hat) {
  return Complex<Real>{0, 1} * cross(mode.k, v_hat);
}

/// Returns the divergence-free part of v, v_hat - k (k.v_hat) / k^2. The mean, k = 0, is unchanged.
template <class Real>
constexpr Vec3Hat<Real> solenoidal(const Mode<Real>& mode, const Vec3Hat<Real>& v_hat) {
  return v_hat - (inverse_or_zero(static_cast<Real>(mode.k2)) * dot(mode.k, v_hat)) * mode.k;
}

/// Returns the scalar phi for which v = solenoidal(v) + grad phi.
template <class Real>
constexpr Complex<Real> potential(const Mode<Real>& mode, const Vec3Hat<Real>& v_hat) {
  return -inverse_or_zero(static_cast<Real>(mode.k2)) * divergence(mode, v_hat);
}

/// Shell s is (s - 1/2) width <= k < (s + 1/2) width.
struct Shells {
  double width;

  /// Returns the shell of wavenumber k. In some boxes a mode lies exactly on a shell's lower edge,
  /// and the factor 1 + 1e-13 keeps round-off from moving it to the shell below.
  // NOLINTNEXTLINE(*-incorrect-roundings): k is not negative
  constexpr int of(double k) const { return static_cast<int>(k / width * (1 + 1e-13) + 0.5); }
};

/// What an equation set sees of the grid.
template <class Real>
struct Resolution {
  Vec3<Real> inverse_spacing;  ///< 0 along an axis on which nothing varies
  Real largest_k2;

  /// Returns the grid cells that velocity v crosses in unit time: |vx|/dx + |vy|/dy + |vz|/dz.
  Real cells_crossed(const Vec3<Real>& v) const {
    return dot(Vec3<Real>{fabs(v[0]), fabs(v[1]), fabs(v[2])}, inverse_spacing);
  }
};

/// An evolved field: a scalar, or a vector, which is kept free of divergence.
struct Field {
  const char* name;  ///< the field's name in decks and files
  int components;
  const char* prefix;        ///< starts the names of its columns in a table
  bool accelerates = false;  ///< whether the field acts as a force on u, as buoyancy does

  /// The vector that is called u carries the passive scalars, and has the `kinetic_` columns.
  constexpr bool is_velocity() const {
    return components == 3 && name[0] == 'u' && name[1] == '\0';
  }
};

/// The place of the velocity's first component among those of an equation set.
template <class Set>
inline constexpr int velocity_offset = [] {
  int offset = 0;
  for (int i = 0; !Set::fields[i].is_velocity(); ++i) offset += Set::fields[i].components;
  return offset;
}();

}  // namespace whorl
