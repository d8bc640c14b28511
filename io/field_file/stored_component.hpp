// StoredComponent reads one component of a field from a stored array, whatever the order of the
// array's indices.
#pragma once

#include <memory>
#include <optional>

#include "io/field_file/axes.hpp"
#include "io/field_file/coordinates.hpp"
#include "io/field_file/source.hpp"

namespace whorl {

/// The size and the box of the grid for which a field is being read, as far as they are known.
struct WantedGrid {
  std::optional<Vec3<int>> n{};
  std::optional<Vec3<double>> length{};
};

/// Turns points of the box into indices of the array. Failures name the array and the cause.
class StoredComponent {
 public:
  /// Selects the array's first component. `sibling` gives the others.
  StoredComponent(std::shared_ptr<StoredArray> array, const FieldSource& source,
                  const WantedGrid& grid);

  /// Returns the size of the array's index c, or 1 if it has none.
  int components_in_array() const;
  /// Returns the component with that number along c.
  StoredComponent sibling(int number) const;

  /// Returns the index along t that is read, if the array has a time axis.
  std::optional<int> frame() const;

  const StoredArray& array() const { return *array_; }
  const ArrayAxes& axes() const { return axes_; }
  const AxisPoints& points(int axis) const { return points_[axis]; }
  Vec3<int> n() const { return {points_[0].n(), points_[1].n(), points_[2].n()}; }
  /// Returns whether z is not the slowest spatial index, so that a z plane is scattered in the
  /// file.
  bool has_scattered_planes() const { return slowest_first_[0] != 2 && points_[2].stored > 1; }

  /// Throws unless this component and the others of its array are completely on the disk.
  void require_stored() const;
  /// Fills `values`, as [z][y][x], with the given points and every x. It reads a piece at a time.
  void read(Range z, Range y, std::span<double> values) const;
  /// Returns the value at the given stored indices along x, y and z.
  double stored_value(Vec3<int> indices) const;

 private:
  /// Consecutive stored indices along one axis, with the offset of each in the output of `read`.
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
  std::string stored_letters_;  ///< the axis letters in the order of storage
  Vec3<int> slowest_first_{};   ///< x, y, z (0, 1, 2) in storage order; absent axes first
  Vec3<AxisPoints> points_{};
  int frame_ = 0;
  int number_ = 0;  ///< this component's index along c
};

}  // namespace whorl
