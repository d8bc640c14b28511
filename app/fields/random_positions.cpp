#include "app/fields/random_positions.hpp"

#include "core/hash.hpp"

namespace whorl {
namespace {

/// Returns a point that is uniformly distributed in a cube from -1 to 1, or in its square or line.
Vec3<double> in_cube(const Grid& grid, Hash key) {
  Vec3<double> point{};
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.n[axis] > 1) point[axis] = uniform(hash_of(key, axis));
  }
  return point;
}

Vec3<double> random_direction(const Grid& grid, Hash key) {
  if (grid.points() == 1) return {1, 0, 0};
  for (int attempt = 0;; ++attempt) {
    const Vec3<double> point = in_cube(grid, hash_of(key, attempt, 1));
    const double length = sqrt(dot(point, point));
    if (length > 0 && length <= 1) return (1 / length) * point;
  }
}

}  // namespace

std::vector<Vec3<double>> random_positions(const RandomPositions& law, const Grid& grid,
                                           Range numbers) {
  std::vector<Vec3<double>> positions;
  for (int number = numbers.first; number < numbers.end(); ++number) {
    const bool is_partner = law.pair_separation && number % 2 == 1;
    const Hash key = hash_of(hash_of_text(std::string_view("particles")), law.seed,
                             is_partner ? number - 1 : number);
    Vec3<double> position = in_cube(grid, key);
    for (int axis = 0; axis < 3; ++axis) {
      if (grid.n[axis] > 1) position[axis] = (position[axis] + 1) / 2 * grid.length[axis];
    }
    positions.push_back(is_partner ? position + *law.pair_separation * random_direction(grid, key)
                                   : position);
  }
  return positions;
}

}  // namespace whorl
