// Holds the settings for how the messages of a transpose travel between ranks.
#pragma once

#include <cstddef>

#include "core/decomposition.hpp"

namespace whorl {

/// By default MPI is given the back end's own pointers. A GPU needs staging if MPI is not
/// CUDA-aware.
struct Transport {
  /// Whether messages are copied through a ring buffer in host memory.
  bool is_staged = false;
  /// Longer messages are cut into pieces of this size, partly because MPI counts bytes in an `int`.
  std::size_t piece_bytes = std::size_t{1} << (is_staged ? 22U : 30U);
  /// The most pieces in flight in each direction, for each of the two transposes (among p and q).
  int pieces = 256;
  /// The size of a ring buffer, which must hold at least one piece. Each direction of each
  /// transpose has its own.
  std::size_t ring_bytes = is_staged ? 8 * piece_bytes : 0;

  /// The bytes of all the ring buffers of one rank.
  double staging_bytes(RankGrid ranks) const {
    const int transposes = (ranks.p > 1 ? 1 : 0) + (ranks.q > 1 ? 1 : 0);
    return 2.0 * transposes * static_cast<double>(ring_bytes);
  }
};

}  // namespace whorl
