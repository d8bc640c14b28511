// This is the interface for writing snapshots and slices, which hold real-space fields in one HDF5
// file. docs/files.md describes the format.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/communicator.hpp"
#include "core/precision.hpp"
#include "core/streams.hpp"
#include "io/file/files.hpp"

namespace whorl {

/// Everything in a snapshot except the fields.
struct SnapshotHeader {
  std::string version;  ///< the version of whorl that wrote the file
  bool is_slice;
  Index step;
  double time;
  Vec3<int> n;
  Vec3<double> length;
  Window window;  ///< the grid points that the file holds
  Precision precision;
  std::vector<std::string> components;
  std::string deck;
  /// Under a mean shear, f(x + strain Lz, y, z + Lz) = f(x, y, z). The grid is upright all the
  /// same.
  std::optional<double> strain{};

  double coordinate(int axis, int i) const { return i * length[axis] / n[axis]; }
  Vec3<int> shape() const { return {window[0].count, window[1].count, window[2].count}; }
  /// Returns the offset of the grid's row (y, z) within a component's dataset, in bytes.
  Index row_offset(int y, int z) const;
  /// Returns the total size of the fields, in bytes.
  double bytes() const;
};

/// Writes a snapshot; all ranks must call it. Together, the ranks' calls of `produce` must give the
/// sink every point of every component, in the header's precision. The file gets its name only
/// after it has been synced to disk and read back correctly.
void write_snapshot(const Communicator& ranks, const Path& path, const SnapshotHeader& header,
                    const std::function<void(const PointSink&)>& produce);

/// Returns the header, or nothing for another kind of HDF5 file. Failures name the file and the
/// cause.
std::optional<SnapshotHeader> read_snapshot_header(const Path& path);

}  // namespace whorl
