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
  int roll = 0;                     ///< the point that has the least coordinate in the file
  double shift = 0;                 ///< in cells, from 0 up to 1
  std::optional<double> spacing{};  ///< known only from coordinates, as is the next
  double first_coordinate = 0;

  int n() const { return stored - (drops_endpoint ? 1 : 0); }
  /// Returns where point i is stored.
  int index_of(int i) const {
    const int ascending = (i - roll + n()) % n();
    return is_descending ? stored - 1 - ascending : ascending;
  }
  /// Returns whether the coordinates make so many cells as long as `side`.
  bool spans(int cells, double side) const;
};

/// `endpoint` is what the deck says of this axis, and `side` is the length of the box, where these
/// are known. Without `endpoint`, the last point is dropped if the coordinates put it one side of
/// the box from the first. Throws Failure unless the coordinates are evenly spaced.
AxisPoints place_points(int stored, const std::optional<Coordinates>& coordinates,
                        std::optional<bool> endpoint, std::optional<double> side);

}  // namespace whorl
