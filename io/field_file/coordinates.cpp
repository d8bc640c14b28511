// This file finds the direction, the spacing and the origin of an axis from its coordinates.
#include "io/field_file/coordinates.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.hpp"

namespace whorl {
namespace {

/// Coordinates that were rounded, as in a text file, may be off by this fraction of a cell.
constexpr double allowed_unevenness = 0.02;

/// Returns how far the coordinates may be from their true values, in cells.
double uncertainty_of(const Coordinates& coordinates, double step) {
  const std::vector<double>& x = coordinates.values;
  const double epsilon = coordinates.precision == Precision::float64
                             ? std::numeric_limits<double>::epsilon()
                             : std::numeric_limits<float>::epsilon();
  const double round_off = epsilon * std::max(std::abs(x.front()), std::abs(x.back()));
  double worst = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double even = x.front() + static_cast<double>(i) * step;
    const double error = std::abs(x[i] - even);
    if (step == 0 || !(error <= allowed_unevenness * std::abs(step) + round_off)) {
      throw Failure("they are not evenly spaced: they run from {:g} to {:g}, and number {} is {:g}",
                    x.front(), x.back(), i, x[i]);
    }
    worst = std::max(worst, error);
  }
  return 4 * (worst + round_off) / std::abs(step);
}

}  // namespace

bool AxisPoints::spans(int cells, double side) const {
  constexpr double single_round_off = 2 * std::numeric_limits<float>::epsilon();
  return spacing && std::abs(cells * *spacing - side) <=
                        allowed_unevenness * *spacing + single_round_off * side;
}

AxisPoints place_points(int stored, const std::optional<Coordinates>& coordinates,
                        std::optional<bool> endpoint, std::optional<double> side) {
  AxisPoints points{stored, stored > 1 && endpoint.value_or(false)};
  if (stored == 1 || !coordinates) return points;

  const std::vector<double>& x = coordinates->values;
  const double step = (x.back() - x.front()) / (stored - 1);
  const double uncertainty = uncertainty_of(*coordinates, step);
  points.is_descending = step < 0;
  points.spacing = std::abs(step);
  points.first_coordinate = std::min(x.front(), x.back());
  if (!endpoint && side) points.drops_endpoint = points.spans(stored - 1, *side);

  // An origin on a grid point or at the centre of a cell is taken to be exactly there.
  double cells = points.first_coordinate / *points.spacing;
  const double nearest = std::round(2 * cells) / 2;
  if (std::abs(cells - nearest) <= uncertainty * (1 + std::abs(cells) / stored)) cells = nearest;
  const double n = points.n();
  points.shift = cells - std::floor(cells);
  points.roll = static_cast<int>(std::fmod(std::fmod(std::floor(cells), n) + n, n));
  return points;
}

}  // namespace whorl
