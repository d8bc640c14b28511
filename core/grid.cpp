// Computes the wavenumbers and spacings of a grid.
#include "core/grid.hpp"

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
