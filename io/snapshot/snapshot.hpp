// Snapshots and slices: real fields in one HDF5 file. docs/files.md has the format.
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

/// All of a snapshot but the fields.
struct SnapshotHeader {
  std::string version;  ///< of the program that wrote it
  bool is_slice;
  Index step;
  double time;
  Vec3<int> n;
  Vec3<double> length;
  Window window;  ///< the points that it holds
  Precision precision;
  std::vector<std::string> components;
  std::string deck;

  double coordinate(int axis, int i) const { return i * length[axis] / n[axis]; }
  Vec3<int> shape() const { return {window[0].count, window[1].count, window[2].count}; }
  /// How far into a component the row at (y, z) of the grid begins, in bytes.
  Index row_offset(int y, int z) const;
  /// Of the fields.
  double bytes() const;
};

/// Collective. Between them, the ranks' `produce` must give the sink every point of every
/// component, in the header's precision. The file appears only once it is synced and has been read
/// back.
void write_snapshot(const Communicator& ranks, const Path& path, const SnapshotHeader& header,
                    const std::function<void(const PointSink&)>& produce);

/// Empty for another kind of HDF5 file. Failures name the file and the cause.
std::optional<SnapshotHeader> read_snapshot_header(const Path& path);

}  // namespace whorl
