// This file tells whether the last point of an axis repeats the first. A periodic field changes
// about as much from its last point to its first as from any point to the next, and one that was
// sampled on linspace(0, L, n + 1) does not change there at all.
#include "io/field_file/endpoint.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/hash.hpp"

namespace whorl {
namespace {

/// Sums of squared values and differences, over some lines along one axis.
struct EndValues {
  double across = 0;     ///< the difference between the last point and the first
  double step = 0;       ///< the difference between an end and its neighbour
  double asymmetry = 0;  ///< the difference between the neighbours of the two ends
  double size = 0;       ///< the values themselves
  double round_off = 0;  ///< the relative round-off error; not a sum of squares

  bool repeat() const { return across <= 1e-4 * step && step > round_off * round_off * size; }
  bool differ() const { return across > 0.04 * step && across > 1e-10 * size; }
  /// Returns whether the field is symmetric about the face of the box. Such a field has equal ends
  /// without a repeated point, if it is sampled at cell centres.
  bool mirror_each_other() const { return asymmetry <= 1e-4 * step; }
};

EndValues sample_ends(std::span<const StoredComponent> components, int axis) {
  constexpr int lines = 32;
  EndValues ends;
  for (const StoredComponent& component : components) {
    const int n = component.points(axis).stored;
    if (n < 2) continue;
    ends.round_off = component.array().precision() == Precision::float64 ? 1e-13 : 1e-6;
    for (int line = 0; line < lines; ++line) {
      Vec3<int> place{};
      for (int i = 0; i < 3; ++i) {
        place[i] = static_cast<int>(hash_of(line, i) % component.points(i).stored);
      }
      const auto at = [&](int index) {
        place[axis] = index;
        return component.stored_value(place);
      };
      const double first = at(0);
      const double second = at(1);
      const double middle = at(n / 2);
      const double last_but_one = at(n - 2);
      const double last = at(n - 1);
      ends.across += power(last - first, 2);
      ends.step += (power(second - first, 2) + power(last - last_but_one, 2)) / 2;
      ends.asymmetry += power(last_but_one - second, 2);
      ends.size += (power(first, 2) + power(middle, 2)) / 2;
    }
  }
  return ends;
}

/// Returns the value of `endpoint` that drops the last point along these axes.
std::string endpoint_value(const std::string& letters, const Vec3<int>& n) {
  const auto long_axes = std::ranges::count_if(n, [](int size) { return size > 1; });
  return std::ssize(letters) == long_axes ? "true" : to_text({letters});
}

void check_dropped_endpoint(const EndValues& ends, char letter, const FieldSource& source) {
  if (!ends.differ()) return;
  if (source.endpoint) {
    throw Failure(
        "`endpoint` says that the last point along {} in {} repeats the first, but their values "
        "differ; remove that key, or name just the axes that repeat, as in endpoint = \"xy\"",
        letter, source.files());
  }
  throw Failure(
      "the {} coordinates in {} reach from one side of the box to the other, but the values at the "
      "two ends differ; if the field is periodic and the coordinates are at fault, set endpoint = "
      "false",
      letter, source.files());
}

/// How strongly the ends of an axis suggest a repeated point, from the weakest to the strongest.
enum class Evidence { none, ends_are_alike, doubtful, repeat };

Evidence weigh_ends(const EndValues& ends, int n, int n_of_grid) {
  if (ends.differ()) return Evidence::none;
  // If the ends neither clearly differ nor clearly repeat, the field hardly varies near them.
  if (!ends.repeat()) return n == n_of_grid + 1 ? Evidence::doubtful : Evidence::ends_are_alike;
  return n == n_of_grid && ends.mirror_each_other() ? Evidence::doubtful : Evidence::repeat;
}

}  // namespace

std::vector<std::string> check_endpoints(std::span<const StoredComponent> components,
                                         const FieldSource& source, const WantedGrid& grid) {
  const Vec3<int> n = components.front().n();
  std::string letters;
  Evidence strongest = Evidence::none;
  for (int axis = 0; axis < 3; ++axis) {
    const AxisPoints& points = components.front().points(axis);
    if (points.drops_endpoint) {
      check_dropped_endpoint(sample_ends(components, axis), "xyz"[axis], source);
      letters += "xyz"[axis];
      continue;
    }
    // Without a run's grid the field is only compared, point by point, so a repeat does no harm.
    if (source.endpoint || !grid.n || n[axis] == 1) continue;
    if (grid.length && points.spans(n[axis], (*grid.length)[axis])) continue;
    const Evidence evidence = weigh_ends(sample_ends(components, axis), n[axis], (*grid.n)[axis]);
    if (evidence != Evidence::none) letters += "xyz"[axis];
    strongest = std::max(strongest, evidence);
  }
  if (strongest <= Evidence::ends_are_alike) return {};

  const std::string message = fmt::format(
      "the field in {} has {} points, and the same values at both ends of {}; set endpoint = {} if "
      "the last point repeats the first, or endpoint = false if it does not",
      source.files(), dimensions(n), fmt::join(letters, ", "), endpoint_value(letters, n));
  if (strongest == Evidence::repeat) throw Failure("{}", message);
  return {message};
}

}  // namespace whorl
