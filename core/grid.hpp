// The periodic box and its grid of points.
#pragma once

#include "core/portable.hpp"
#include "core/truncation.hpp"

namespace whorl {

struct Grid {
  /// Keeps the number of points within 64 bits, and the sphere rule within 128.
  static constexpr int longest_axis = 1 << 20;

  Vec3<int> n{1, 1, 1};
  Vec3<double> length{2 * pi, 2 * pi, 2 * pi};
  Truncation truncation = Truncation::cube;

  Index points() const { return static_cast<Index>(n[0]) * n[1] * n[2]; }

  RetainedModes retained() const { return {n, truncation}; }
  /// The largest retained |m| on each axis.
  Vec3<int> cut() const { return retained().cut(); }
  bool retains(Vec3<int> m) const { return retained().contains(m); }
  bool retains_all_of(const Grid& other) const {
    return retained().contains_all_of(other.retained());
  }

  /// The wavenumber of mode 1 on each axis.
  Vec3<double> k_unit() const;

  /// 1/dx on each active axis, one that retains more than the mean, and 0 on the others.
  Vec3<double> inverse_spacing() const;

  /// The least of the active axes' largest wavenumbers, or 0 if no axis is active.
  double k_max() const;

  /// The least wavenumber of the active axes, or 1 if there are none.
  double shell_width() const;

  /// No retained mode has a larger |k|^2.
  double largest_k2() const { return retained().bound_on_k2(k_unit()); }
};

/// Whether the sides agree but for round-off.
bool is_same_box(const Vec3<double>& a, const Vec3<double>& b);

}  // namespace whorl
