// Describes how a fused kernel divides the transforms of a tile among threads and blocks.
// block_fft.hpp explains the terms. Like a Layout, a Tiling holds only `int`s, so that it can be
// passed to NVRTC as a constant.
#pragma once

#include "core/portable.hpp"

namespace whorl::fused {

struct Tiling {
  static constexpr int most_rounds = 8;

  int length;
  int cut;  ///< modes with |m| > cut are zero in the input, and dropped from the output

  /// A transform has one round of butterflies for each factor (radix) of the length. There are at
  /// least two rounds, so a radix may be 1. A thread holds the points of one butterfly at a time.
  int rounds = 0;
  Array<int, most_rounds> radices{};

  int width = 1;  ///< lines in a tile
  /// The number of blocks that share a tile, each with a part of every line. It divides the first
  /// radix.
  int cluster = 1;
  int threads;     ///< threads in a block
  int groups = 1;  ///< groups into which those threads are divided, to work on different fields
  int blocks = 1;  ///< blocks that should fit on a multiprocessor, which limits the registers
  int batch = 1;   ///< fields whose loads are in flight together
  /// To avoid bank conflicts, positions in shared memory are shifted once in every `period`, unless
  /// `period` is 0. If `swizzle` is 0 the shift is one element of padding, and otherwise it is an
  /// XOR of the bits in `swizzle`.
  int period = 0, swizzle = 0;

  /// The distance along the line from one point of a butterfly to the next.
  constexpr int stride(int round) const {
    int product = 1;
    for (int later = round + 1; later < rounds; ++later) product *= radices[later];
    return product;
  }

  constexpr unsigned moved(unsigned position) const {
    if (period == 0) return position;
    return swizzle > 0 ? position ^ (position / period & swizzle) : position + position / period;
  }
  /// The elements of a block's shared memory that one line takes, and that one field takes.
  constexpr int line_size() const {
    return static_cast<int>(swizzle > 0 ? length / cluster : moved(length / cluster));
  }
  constexpr int field_size() const { return width * line_size(); }
};

}  // namespace whorl::fused
