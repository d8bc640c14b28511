// The arithmetic of the truncation.
#include "core/truncation.hpp"

namespace whorl {
namespace {

__extension__ using Uint128 = unsigned __int128;

Uint128 square(Index value) { return static_cast<Uint128>(value) * static_cast<Uint128>(value); }

/// sum_i (3 m_i / n_i)^2 < 1, multiplied out.
bool is_inside_sphere(Vec3<int> n, Vec3<int> m) {
  const Index points = Index{n[0]} * n[1] * n[2];
  Uint128 sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    sum += square(points / n[axis] * RetainedModes::points_per_wave() * magnitude(m[axis]));
  }
  return sum < square(points);
}

double k2_of(Vec3<int> m, Vec3<double> k_unit) {
  double k2 = 0;
  for (int axis = 0; axis < 3; ++axis) k2 += power(m[axis] * k_unit[axis], 2);
  return k2;
}

}  // namespace

Vec3<int> RetainedModes::smallest_grid_for(Vec3<int> cut) {
  return points_per_wave() * cut + Vec3<int>{1, 1, 1};
}

Vec3<int> RetainedModes::cut() const {
  Vec3<int> largest{};
  for (int axis = 0; axis < 3; ++axis) largest[axis] = (n_[axis] - 1) / points_per_wave();
  return largest;
}

bool RetainedModes::contains(Vec3<int> m) const {
  const Vec3<int> largest = cut();
  for (int axis = 0; axis < 3; ++axis) {
    if (magnitude(m[axis]) > largest[axis]) return false;
  }
  return !is_round() || is_inside_sphere(n_, m);
}

bool RetainedModes::contains_all_of(const RetainedModes& other) const {
  if (contains(other.cut())) return true;
  return other.is_round() && n_[0] >= other.n_[0] && n_[1] >= other.n_[1] && n_[2] >= other.n_[2];
}

int RetainedModes::count_in_row(int my, int mz) const {
  int at_least = 0;
  int at_most = cut()[0] + 1;
  while (at_least < at_most) {
    const int mx = (at_least + at_most) / 2;
    if (contains({mx, my, mz})) {
      at_least = mx + 1;
    } else {
      at_most = mx;
    }
  }
  return at_least;
}

double RetainedModes::bound_on_k2(Vec3<double> k_unit) const {
  const double corner = k2_of(cut(), k_unit);
  if (!is_round()) return corner;
  double pole = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double radius = 1.0 * n_[axis] / points_per_wave();
    if (cut()[axis] > 0) pole = greater(pole, power(radius * k_unit[axis], 2));
  }
  return lesser(corner, pole);
}

double RetainedModes::largest_k2(Vec3<double> k_unit) const {
  const Vec3<int> corner = cut();
  if (contains(corner)) return k2_of(corner, k_unit);
  double largest = 0;
  for (int mz = 0; mz <= corner[2]; ++mz) {
    int mx = corner[0];
    for (int my = 0; my <= corner[1]; ++my) {
      while (mx >= 0 && !contains({mx, my, mz})) --mx;
      if (mx < 0) break;
      largest = greater(largest, k2_of({mx, my, mz}, k_unit));
    }
  }
  return largest;
}

}  // namespace whorl
