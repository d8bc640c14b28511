// Describes the periodic box, its grid of points and the modes that it retains.
#pragma once

#include "core/portable.hpp"
#include "core/truncation.hpp"

namespace whorl {

struct Grid {
  /// The most points on one axis. This keeps the total number of points within 64 bits, and the
  /// integer arithmetic of the spherical truncation within 128 bits.
  static constexpr int longest_axis = 1 << 20;

  Vec3<int> n{1, 1, 1};
  Vec3<double> length{2 * pi, 2 * pi, 2 * pi};
  Truncation truncation = Truncation::cube;
  /// S in a mean flow S z e_x. The box moves with that flow, and so leans over along x. Its strain
  /// is the distance by which its top has moved past its bottom, over its height.
  double shear = 0;

  bool is_sheared() const { return shear != 0; }
  /// The strain at which a sheared box is remapped: it then leans over by half its length.
  double largest_strain() const { return is_sheared() ? length[0] / (2 * length[2]) : 0; }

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

  /// 1/dx on each active axis, and 0 on the others. An axis is active if it retains a mode other
  /// than the mean.
  Vec3<double> inverse_spacing() const;
  /// The most cells that are crossed in a unit length along each axis. That is `inverse_spacing`,
  /// except that in a sheared box a path along z also crosses the cells along x.
  Vec3<double> cells_per_length() const;

  /// The cut-off wavenumber: the largest retained k on each active axis, minimised over those axes.
  /// It is 0 if no axis is active.
  double k_max() const;

  /// The width of a spectrum's shells: the smallest `k_unit` of the active axes, or 1 if none is
  /// active.
  double shell_width() const;

  /// An upper bound on |k|^2 of the retained modes, at any strain.
  double largest_k2() const;
};

/// Whether two boxes have the same side lengths, up to round-off.
bool is_same_box(const Vec3<double>& a, const Vec3<double>& b);

}  // namespace whorl
