#pragma once

#include <cstddef>

#include "core/decomposition.hpp"

namespace whorl {

/// How the messages of an exchange travel.
struct Transport {
  /// Whether they pass through a ring of the host's memory. If not, MPI gets the device's pointers.
  bool is_staged = false;
  /// Longer ones go in pieces of this size. MPI counts bytes in an `int`.
  std::size_t piece_bytes = std::size_t{1} << (is_staged ? 22U : 30U);
  /// The most that are under way in each direction, in each of the two exchanges.
  int pieces = 256;
  /// Each direction of each exchange has a ring, which must hold a piece.
  std::size_t ring_bytes = is_staged ? 8 * piece_bytes : 0;

  /// Of all of a rank's rings.
  double staging_bytes(RankGrid ranks) const {
    const int exchanges = (ranks.p > 1 ? 1 : 0) + (ranks.q > 1 ? 1 : 0);
    return 2.0 * exchanges * static_cast<double>(ring_bytes);
  }
};

}  // namespace whorl
