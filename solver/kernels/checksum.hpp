// Defines the kernel that tells whether any bit of an array has changed.
#pragma once

#include "core/hash.hpp"
#include "solver/kernels/coordinates.hpp"

namespace whorl {

/// Sums a pseudo-random number for each 64-bit word, which depends on the word and on its place.
struct Checksum {
  static constexpr int words_per_row = 1024;

  const Hash* words;
  Index count;

  Array<double, 1> operator()(Cell cell) const {
    const Index place = Index{cell.row} * words_per_row + cell.column;
    if (place >= count) return {};
    return {uniform(mix(words[place] + golden_gamma * static_cast<Hash>(place)))};
  }
};

}  // namespace whorl
