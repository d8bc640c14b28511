// This file declares the arrays in which a Simulation gives its fields to the caller.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/precision.hpp"
#include "core/streams.hpp"

namespace whorl {

/// A copy of a field at some of the grid points.
struct PointValues {
  std::vector<std::string> components;
  Window window{};
  Precision precision{};
  /// As [component][z][y][x]. The component xy of a tensor comes before yx, and the real part of
  /// each complex component comes just before its imaginary part.
  std::vector<std::byte> bytes;
  int rank = 0;  ///< 0 for a scalar, 1 for a vector and 2 for a tensor
  bool is_complex = false;
  bool is_uniform = false;  ///< whether the window is one point, which stands for all
};

/// The solver's own array of a rank's Fourier coefficients of one field, which the caller may write
/// to between calls. Its elements are complex numbers in the run's precision, without gaps.
struct SharedModes {
  void* data = nullptr;
  std::vector<Index> shape;  ///< that of ModeList, after the components if there are several
  std::optional<int> gpu;    ///< the one that holds the memory
  /// The memory lives as long as this does, and writes are noticed as long.
  std::shared_ptr<const void> owner;
};

/// Says which mode each element of a component of SharedModes is. Some elements are padding, and
/// hold zero. They have the wavevector of the first mode along x that is not retained.
struct ModeList {
  std::vector<Index> shape;
  std::vector<double> wavevectors;  ///< all kx, then all ky, then all kz
  std::vector<double> weights;      ///< in a sum over all modes: 2 if kx > 0, 1, or 0 for padding
};

}  // namespace whorl
