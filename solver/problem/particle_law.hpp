// Describes a set of particles, and how the ranks share it.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/layout.hpp"

namespace whorl {

/// Particles that follow dx/dt = v and dv/dt = (u - v) / response_time + gravity.
struct ParticleLaw {
  static constexpr int most_particles = 2'000'000'000;

  std::string name;
  int count = 0;
  double response_time = 0;  ///< 0 for tracers
  Vec3<double> gravity{};
  int spline_width = 4;
  bool has_pairs = false;      ///< whether particles 2 j and 2 j + 1 are released together
  std::vector<int> samples{};  ///< their numbers in the problem's DiagnosticPlan

  bool is_tracer() const { return response_time == 0; }

  /// The particles that one rank keeps, wherever they are in the box. It never parts a pair.
  Range share(int rank, int ranks) const {
    const Range pairs = Split::of(count / 2 + count % 2, ranks).range(rank);
    return overlap({2 * pairs.first, 2 * pairs.count}, {0, count});
  }
};

/// Returns the most parts of an axis that a spline can reach from one point.
constexpr int parts_in_reach(const Split& split, int spline_width) {
  return std::min(split.parts, ceil_div(spline_width - 1, std::max(split.base, 1)) + 1);
}

}  // namespace whorl
