// This file declares one component of a field, as part of a stored array.
#pragma once

#include <memory>
#include <optional>

#include "io/field_file/axes.hpp"
#include "io/field_file/coordinates.hpp"
#include "io/field_file/source.hpp"

namespace whorl {

/// What is known of the grid that a field is wanted on.
struct WantedGrid {
  std::optional<Vec3<int>> n{};
  std::optional<Vec3<double>> length{};
};

/// Turns points of the box into indices of the array. Failures name the array and the cause.
class StoredComponent {
 public:
  /// It is the array's first component, if the array has several.
  StoredComponent(std::shared_ptr<StoredArray> array, const FieldSource& source,
                  const WantedGrid& grid);

  /// Returns the size of the array's index c, or 1 if it has none.
  int components_in_array() const;
  /// Returns the component with that number along c.
  StoredComponent sibling(int number) const;

  /// Returns the place along t that is read, if the array has that index.
  std::optional<int> frame() const;

  const StoredArray& array() const { return *array_; }
  const ArrayAxes& axes() const { return axes_; }
  const AxisPoints& points(int axis) const { return points_[axis]; }
  Vec3<int> n() const { return {points_[0].n(), points_[1].n(), points_[2].n()}; }
  /// Whether a plane of constant z is spread all through the component's part of the file.
  bool has_scattered_planes() const { return slowest_first_[0] != 2 && points_[2].stored > 1; }

  /// Throws unless all of the component is on the disk, with the others of its array.
  void require_stored() const;
  /// Fills `values`, as [z][y][x], with the given points and every x. It reads a piece at a time.
  void read(Range z, Range y, std::span<double> values) const;
  /// Returns the value at the given stored indices along x, y and z.
  double stored_value(Vec3<int> indices) const;

 private:
  /// Consecutive stored indices along one axis, and where each goes in the values that are read.
  struct Run {
    Range indices;
    std::vector<std::size_t> offsets;
  };

  void choose_frame(const std::optional<int>& frame);
  void check_order_of_components() const;
  void place_axis(int axis, const FieldSource& source, const WantedGrid& grid);
  /// Returns the array's block for the given stored indices along x, y and z.
  std::vector<Range> block_of(const Vec3<Range>& indices) const;
  std::vector<Run> runs_of(int axis, Range wanted, std::size_t stride) const;
  void read_runs(const Vec3<const Run*>& runs, std::span<double> values) const;

  std::shared_ptr<StoredArray> array_;
  ArrayAxes axes_;
  std::string stored_letters_;  ///< in the order of storage
  Vec3<int> slowest_first_{};   ///< the axes in that order, after any that the array lacks
  Vec3<AxisPoints> points_{};
  int frame_ = 0;
  int number_ = 0;  ///< along c
};

}  // namespace whorl
