// Computes the wavenumbers and spacings of a grid.
#include "core/grid.hpp"

#include <cmath>

namespace whorl {

Vec3<double> Grid::k_unit() const {
  return {2 * pi / length[0], 2 * pi / length[1], 2 * pi / length[2]};
}

Vec3<double> Grid::inverse_spacing() const {
  Vec3<double> result{};
  for (int axis = 0; axis < 3; ++axis) {
    if (cut()[axis] > 0) result[axis] = n[axis] / length[axis];
  }
  return result;
}

Vec3<double> Grid::cells_per_length() const {
  Vec3<double> result = inverse_spacing();
  result[2] += largest_strain() * result[0];
  return result;
}

/// A strain s lengthens no wavevector by more than the factor s / 2 + sqrt(1 + s^2 / 4), nor beyond
/// the corner of the box of modes.
double Grid::largest_k2() const {
  const double upright = retained().bound_on_k2(k_unit());
  if (!is_sheared()) return upright;
  const double strain = largest_strain();
  Vec3<double> corner{};
  for (int axis = 0; axis < 3; ++axis) corner[axis] = cut()[axis] * k_unit()[axis];
  corner[2] += strain * corner[0];
  return lesser(dot(corner, corner), upright * power(strain / 2 + std::hypot(1, strain / 2), 2));
}

double Grid::k_max() const {
  double least = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double k = cut()[axis] * k_unit()[axis];
    if (k > 0 && (least == 0 || k < least)) least = k;
  }
  return least;
}

double Grid::shell_width() const {
  double longest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (cut()[axis] > 0) longest = greater(longest, length[axis]);
  }
  return longest > 0 ? 2 * pi / longest : 1;
}

bool is_same_box(const Vec3<double>& a, const Vec3<double>& b) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!(fabs(a[axis] - b[axis]) <= 1e-14 * b[axis])) return false;
  }
  return true;
}

}  // namespace whorl
