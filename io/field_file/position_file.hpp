// This file reads the positions of particles from a text table, a .npy file or an HDF5 file.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "core/layout.hpp"
#include "io/file/files.hpp"

namespace whorl {

/// Each member reads on this rank alone, and throws BadInput with the cause.
struct PositionFile {
  using Sink = std::function<void(Range rows, std::span<const Vec3<double>> positions)>;

  Path path;
  std::optional<std::string> dataset{};  ///< in an HDF5 file
  bool is_plane = false;                 ///< whether z may be left out

  /// Checks every position, and returns how many there are.
  int count(int most) const;
  /// Passes some of the positions to `sink`, a piece at a time.
  void read(Range rows, const Sink& sink) const;
};

}  // namespace whorl
