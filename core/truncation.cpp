// The arithmetic of the truncation.
#include "core/truncation.hpp"

namespace whorl {
namespace {

__extension__ using Uint128 = unsigned __int128;

Uint128 square(Index value) { return static_cast<Uint128>(value) * static_cast<Uint128>(value); }

/// Returns the largest i >= -1 for which `holds(i)`. The condition must hold up to some i and no
/// further, and `guess` should be near that i.
template <class Condition>
int last_where(double guess, const Condition& holds) {
  int i = static_cast<int>(guess);
  while (holds(i + 1)) ++i;
  while (i >= 0 && !holds(i)) --i;
  return i;
}

double k2_of(Vec3<int> m, Vec3<double> k_unit) {
  double k2 = 0;
  for (int axis = 0; axis < 3; ++axis) k2 += power(m[axis] * k_unit[axis], 2);
  return k2;
}

}  // namespace

RetainedModes::Edge RetainedModes::edge_of(Truncation truncation) {
  if (needs_shifts(truncation)) return {2, 9, true};
  if (truncation == Truncation::half) return {1, 16, false};
  return {1, 9, truncation == Truncation::sphere};
}

bool RetainedModes::is_within(Edge edge, Index m, Index n) {
  return edge.denominator * m * m < edge.numerator * n * n;
}

RetainedModes::RetainedModes(Vec3<int> n, Truncation truncation)
    : n_(n), edge_(edge_of(truncation)) {
  const double per_point = 1 / points_per_wave();
  for (int axis = 0; axis < 3; ++axis) {
    cut_[axis] =
        last_where(n[axis] * per_point, [&](int m) { return is_within(edge_, m, n[axis]); });
  }
}

Vec3<int> RetainedModes::smallest_grid_for(Vec3<int> cut, Truncation truncation) {
  const RetainedModes rule({1, 1, 1}, truncation);
  Vec3<int> n{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto is_too_few = [&](int points) { return !is_within(rule.edge_, cut[axis], points); };
    n[axis] = last_where(cut[axis] * rule.points_per_wave(), is_too_few) + 1;
  }
  return n;
}

double RetainedModes::points_per_wave() const {
  return sqrt(1.0 * edge_.denominator / edge_.numerator);
}

bool RetainedModes::contains(Vec3<int> m) const {
  for (int axis = 0; axis < 3; ++axis) {
    if (magnitude(m[axis]) > cut_[axis]) return false;
  }
  if (!is_round()) return true;
  // The sum of (m_i / n_i)^2, multiplied by the square of the number of points.
  Uint128 sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    sum += square(Index{magnitude(m[axis])} * n_[(axis + 1) % 3] * n_[(axis + 2) % 3]);
  }
  return edge_.denominator * sum < edge_.numerator * square(Index{n_[0]} * n_[1] * n_[2]);
}

int RetainedModes::reach(int axis, Vec3<int> m) const {
  double room = 1.0 * edge_.numerator / edge_.denominator;
  for (int other = 0; other < 3; ++other) {
    if (other != axis && is_round()) room -= power(1.0 * m[other] / n_[other], 2);
  }
  m[axis] = 0;
  if (!contains(m)) return -1;
  return last_where(n_[axis] * sqrt(greater(room, 0.0)), [&](int along) {
    m[axis] = along;
    return contains(m);
  });
}

template <class Predicate>
bool RetainedModes::all_on_surface(const Predicate& is_wanted) const {
  for (int mz = 0; mz <= cut_[2]; ++mz) {
    int mx = cut_[0];
    for (int my = 0; my <= cut_[1]; ++my) {
      while (mx >= 0 && !contains({mx, my, mz})) --mx;
      if (mx < 0) break;
      if (!is_wanted(Vec3<int>{mx, my, mz})) return false;
    }
  }
  return true;
}

bool RetainedModes::contains_all_of(const RetainedModes& other) const {
  if (contains(other.cut_)) return true;
  if (!other.is_round() || !is_round()) return false;
  bool has_longer_axes = true;
  for (int axis = 0; axis < 3; ++axis) {
    if (other.cut_[axis] > cut_[axis]) return false;
    has_longer_axes &= square(n_[axis]) * edge_.numerator * other.edge_.denominator >=
                       square(other.n_[axis]) * other.edge_.numerator * edge_.denominator;
  }
  return has_longer_axes || other.all_on_surface([&](Vec3<int> m) { return contains(m); });
}

double RetainedModes::bound_on_k2(Vec3<double> k_unit) const {
  const double corner = k2_of(cut_, k_unit);
  if (!is_round()) return corner;
  double pole = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double radius = n_[axis] / points_per_wave();
    if (cut_[axis] > 0) pole = greater(pole, power(radius * k_unit[axis], 2));
  }
  return lesser(corner, pole);
}

double RetainedModes::largest_k2(Vec3<double> k_unit) const {
  if (contains(cut_)) return k2_of(cut_, k_unit);
  double largest = 0;
  all_on_surface([&](Vec3<int> m) {
    largest = greater(largest, k2_of(m, k_unit));
    return true;
  });
  return largest;
}

}  // namespace whorl
