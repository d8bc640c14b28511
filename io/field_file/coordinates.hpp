// This file places the stored points of one axis in the periodic box.
#pragma once

#include <optional>
#include <string>

#include "io/field_file/stored_array.hpp"

namespace whorl {

/// The points of a field along x, y or z. Point i lies at (i + shift) / n of the box's side.
struct AxisPoints {
  int stored = 1;  ///< how many the file has
  bool drops_endpoint = false;
  bool is_descending = false;
  int roll = 0;                     ///< the box index of the point with the smallest coordinate
  double shift = 0;                 ///< the offset in cells, with 0 <= shift < 1
  std::optional<double> spacing{};  ///< known only if the file has coordinates
  /// The smallest coordinate, if the file has coordinates.
  double first_coordinate = 0;

  int n() const { return stored - (drops_endpoint ? 1 : 0); }
  /// Returns where point i is stored.
  int index_of(int i) const {
    const int ascending = (i - roll + n()) % n();
    return is_descending ? stored - 1 - ascending : ascending;
  }
  /// Returns whether `cells` times the spacing equals `side`, to the coordinates' accuracy.
  bool spans(int cells, double side) const;
};

/// Locates the `stored` points of an axis. `endpoint` is the deck's setting for this axis, and
/// `side` is the length of the box, if these are known. Without `endpoint`, the last point is
/// dropped if its coordinate is one box length from the first. Throws Failure unless the
/// coordinates are evenly spaced.
AxisPoints place_points(int stored, const std::optional<Coordinates>& coordinates,
                        std::optional<bool> endpoint, std::optional<double> side);

}  // namespace whorl
