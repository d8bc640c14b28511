// The truncation: the rule that says which Fourier modes a grid retains, so that the product of two
// fields does not alias. Nothing else in whorl knows that rule.
#pragma once

#include <array>

#include "core/portable.hpp"

namespace whorl {

/// The values of grid.dealias. On a grid of n_i points, they retain the modes m with
///
///     cube      3 |m_i| < n_i on every axis (Orszag's 2/3 rule)
///     sphere    sum_i (3 m_i / n_i)^2 < 1
///
/// The inequalities are strict, because |m| = n / 3 would alias.
enum class Truncation { cube, sphere };

inline constexpr std::array truncations{Truncation::cube, Truncation::sphere};

/// The truncation's name in a deck or a checkpoint.
constexpr const char* name_of(Truncation truncation) {
  return truncation == Truncation::cube ? "cube" : "sphere";
}

/// The modes that a truncation retains on a grid of `n` points. Every decision is made in integers,
/// so round-off cannot move a mode across the edge.
class RetainedModes {
 public:
  RetainedModes(Vec3<int> n, Truncation truncation) : n_(n), truncation_(truncation) {}

  /// The points of the smallest grid whose cube retains every mode up to `cut`.
  static Vec3<int> smallest_grid_for(Vec3<int> cut);

  /// The grid points in one wavelength at the edge of the retained modes.
  static constexpr int points_per_wave() { return 3; }

  /// Whether the retained modes fill an ellipsoid, and not a box.
  bool is_round() const { return truncation_ == Truncation::sphere; }

  /// The largest retained |m| on each axis.
  Vec3<int> cut() const;

  bool contains(Vec3<int> m) const;

  /// For a sphere and a grid of another shape, this may say no although the answer is yes.
  bool contains_all_of(const RetainedModes& other) const;

  /// How many modes with mx >= 0 are retained at (my, mz). They are the lowest ones.
  int count_in_row(int my, int mz) const;

  /// A bound on |k|^2 over the retained modes, where mode 1 of each axis has the wavenumber
  /// `k_unit`. It is attained in a cube.
  double bound_on_k2(Vec3<double> k_unit) const;

  /// The largest |k|^2 of a retained mode. For a sphere this walks over the whole surface.
  double largest_k2(Vec3<double> k_unit) const;

 private:
  Vec3<int> n_;
  Truncation truncation_;
};

}  // namespace whorl
