// The truncation: the rule that says which Fourier modes a grid retains, so that the product of two
// fields does not alias. Nothing else in whorl knows that rule.
#pragma once

#include <array>

#include "core/portable.hpp"

namespace whorl {

/// The values of grid.dealias. On a grid of n_i points, they retain the modes m with
///
///     cube                3 |m_i| < n_i on every axis (Orszag's 2/3 rule)
///     sphere              9 sum_i (m_i / n_i)^2 < 1
///     phase_shift(_exact) 9 sum_i (m_i / n_i)^2 < 2 (Patterson and Orszag 1971)
///     half                4 |m_i| < n_i on every axis, so that cubic terms do not alias either
///
/// The inequalities are strict, because a mode on the edge would alias. The larger sphere admits
/// aliases that have wrapped around one axis, and solver/problem/phase_shifts.hpp cancels those.
enum class Truncation { cube, sphere, phase_shift, phase_shift_exact, half };

inline constexpr std::array truncations{Truncation::cube, Truncation::sphere,
                                        Truncation::phase_shift, Truncation::phase_shift_exact,
                                        Truncation::half};

/// The truncation's name in a deck or a checkpoint.
constexpr const char* name_of(Truncation truncation) {
  return std::array{"cube", "sphere", "phase-shift", "phase-shift-exact", "half"}.at(
      static_cast<std::size_t>(truncation));
}

/// Whether products must be formed on shifted grids, because the truncation alone leaves aliases.
constexpr bool needs_shifts(Truncation truncation) {
  return truncation == Truncation::phase_shift || truncation == Truncation::phase_shift_exact;
}

/// The modes that a truncation retains on a grid of `n` points. Every decision is made in integers,
/// so round-off cannot move a mode across the edge.
class RetainedModes {
 public:
  RetainedModes(Vec3<int> n, Truncation truncation);

  /// The fewest points on each axis with which `truncation` retains the mode numbers up to `cut`
  /// along that axis.
  static Vec3<int> smallest_grid_for(Vec3<int> cut, Truncation truncation);

  /// The grid points in one wavelength at the edge of the retained modes.
  double points_per_wave() const;

  /// Whether the retained modes fill an ellipsoid, and not a box.
  bool is_round() const { return edge_.is_round; }

  /// The largest retained |m| on each axis.
  Vec3<int> cut() const { return cut_; }

  bool contains(Vec3<int> m) const;

  bool contains_all_of(const RetainedModes& other) const;

  /// The largest |m| along `axis` that is retained together with the other two mode numbers of `m`,
  /// or -1 if none is.
  int reach(int axis, Vec3<int> m) const;

  /// A bound on |k|^2 over the retained modes, where mode 1 of each axis has the wavenumber
  /// `k_unit`. It is attained in a cube.
  double bound_on_k2(Vec3<double> k_unit) const;

  /// The largest |k|^2 of a retained mode. For a sphere this walks over the whole surface.
  double largest_k2(Vec3<double> k_unit) const;

 private:
  /// The retained modes end where (m / n)^2 reaches `numerator / denominator`.
  struct Edge {
    int numerator, denominator;
    bool is_round;
  };
  static Edge edge_of(Truncation truncation);
  static bool is_within(Edge edge, Index m, Index n);

  /// Returns whether `is_wanted(m)` holds for the last retained mode of every row, with m >= 0.
  template <class Predicate>
  bool all_on_surface(const Predicate& is_wanted) const;

  Vec3<int> n_;
  Edge edge_;
  Vec3<int> cut_{};
};

}  // namespace whorl
