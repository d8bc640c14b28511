// This file draws random Fourier coefficients, for initial fields and forces. Each depends only on
// a key and the mode numbers, so a field is the same for any ranks, device or grid.
#pragma once

#include "core/hash.hpp"
#include "physics/mode.hpp"

namespace whorl {

/// Returns a complex Gaussian vector with a mean square of 1 in each component. The value at -m is
/// the complex conjugate of the value at m, so the field is real.
inline Vec3Hat<double> gaussian_mode(Hash key, Vec3<int> m) {
  const bool mirrored = m[0] != 0 ? m[0] < 0 : m[1] != 0 ? m[1] < 0 : m[2] < 0;
  const int sign = mirrored ? -1 : 1;
  const Hash hash = hash_of(key, sign * m[0], sign * m[1], sign * m[2]);
  Vec3Hat<double> value{};
  for (int i = 0; i < 3; ++i) {
    const double radius = sqrt(-log((1 - uniform(hash_of(hash, i, 0))) / 2));
    const double phase = pi * uniform(hash_of(hash, i, 1));
    value[i] = {radius * cos(phase), sign * radius * sin(phase)};
  }
  return value;
}

/// A subset of the axes x, y and z, with one bit for each. The empty set means that the deck has
/// not chosen, and the default for the grid applies.
struct Axes {
  unsigned bits = 0;

  static constexpr Axes all() { return {7}; }
  static constexpr Axes plane() { return {3}; }
  constexpr bool has(int axis) const { return ((bits >> static_cast<unsigned>(axis)) & 1U) != 0; }
};

/// The space of values that a mode may take. A scalar may have any value, and is stored as the x
/// component, or as x and y if it is complex. A vector must be divergence-free, and have components
/// only along `axes`.
struct Polarisation {
  bool is_vector = true;
  Axes axes{};
  /// The relative helicity H / (2 k E), from -1 to 1. It can be nonzero only with all three axes.
  double helicity = 0;
  bool is_complex = false;

  constexpr int components() const { return is_vector ? 3 : is_complex ? 2 : 1; }

  template <class T>
  constexpr Vec3<T> masked(Vec3<T> v) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (is_vector ? !axes.has(axis) : axis >= components()) v[axis] = {};
    }
    return v;
  }

  /// Returns the number of independent components that the mode has.
  constexpr int freedom(const Mode<double>& mode) const {
    const Vec3<double> k = masked(mode.k);
    return dot(masked(Vec3<int>{1, 1, 1}), Vec3<int>{1, 1, 1}) -
           (is_vector && dot(k, k) > 0 ? 1 : 0);
  }

  constexpr Vec3Hat<double> project(const Mode<double>& mode, const Vec3Hat<double>& v_hat) const {
    const Vec3<double> k = masked(mode.k);
    return is_vector ? solenoidal(Mode<double>{k, dot(k, k)}, masked(v_hat)) : masked(v_hat);
  }

  /// Projects the output of `gaussian_mode` onto this polarisation, and scales it so that the mean
  /// squares of the components add up to 1.
  Vec3Hat<double> gaussian(const Mode<double>& mode, const Vec3Hat<double>& noise) const {
    const Vec3Hat<double> v_hat = project(mode, noise);
    if (helicity == 0) return 1 / sqrt(1.0 * freedom(mode)) * v_hat;
    return sqrt((1 + helicity) / 2) * helical(mode, v_hat, 1) +
           sqrt((1 - helicity) / 2) * helical(mode, v_hat, -1);
  }

  /// Works like `gaussian`, but the squared magnitude is exactly 1 and the helicity is exact too.
  /// Only the phases are random.
  Vec3Hat<double> unit(const Mode<double>& mode, const Vec3Hat<double>& noise) const {
    const Vec3Hat<double> v_hat = project(mode, noise);
    const auto with_square = [](double square, const Vec3Hat<double>& v) {
      return sqrt(square / inner(v, v)) * v;
    };
    if (!is_vector || axes.bits != Axes::all().bits) return with_square(1, v_hat);
    return with_square((1 + helicity) / 2, helical(mode, v_hat, 1)) +
           with_square((1 - helicity) / 2, helical(mode, v_hat, -1));
  }

  /// Returns the helical part of a divergence-free v, for which curl v = `sign` |k| v.
  static Vec3Hat<double> helical(const Mode<double>& mode, const Vec3Hat<double>& v_hat, int sign) {
    return 0.5 * (v_hat + sign / sqrt(mode.k2) * curl(mode, v_hat));
  }

  void keys(auto& deck, bool has_helicity) {
    if (!is_vector) return;
    deck.if_given(axes, "components",
                  "the vector's nonzero components; by default all three, or x and y if nz = 1");
    if (has_helicity) {
      deck.optional(helicity, "helicity", "the relative helicity H(k) / (2 k E(k))").between(-1, 1);
    }
  }
};

}  // namespace whorl
