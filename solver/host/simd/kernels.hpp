// Declares the innermost loops of the CPU's FFT. They are the only code in it that depends on the
// instruction set, and fft.hpp explains how they fit together.
//
// An element of a tile is the same element of as many lines as a vector has lanes: first their real
// parts, and then their imaginary parts.
#pragma once

#include <array>
#include <span>

#include "solver/kernels/coordinates.hpp"

namespace whorl::host::simd {

inline constexpr int largest_radix = 10;

/// One round of butterflies over `groups` consecutive groups of `stride` butterflies each. The
/// points of a butterfly are `stride` positions apart in the line, and `gap` elements apart in the
/// tile.
template <class Real>
struct Round {
  int radix, stride, groups, gap;
  const Complex<Real>* twiddles;  ///< as [butterfly of a group][point], without point 0
};

/// Where the lines of a tile lie in memory, as ordinary complex numbers. The elements at position p
/// begin `offset` after `runs[p].first`, and there are `runs[p].count - column` of them. Half of
/// the lanes are moved at a time, so that number must be a multiple of half the lanes, or more than
/// all of them. A second half without elements is read from `filler`, which must then hold zeros,
/// or is written to it.
template <class Real>
struct StridedLines {
  const Run<void>* runs;
  int column;
  Index offset;
  Complex<Real>* filler;

  StridedLines from(int position) const { return {runs + position, column, offset, filler}; }
};

/// Elements that will be needed soon, one for each position of a round, at `offset` after
/// `runs[p].first`. A round prefetches a few with each butterfly. Prefetching them all at once
/// would stall the core, which can wait for only so many cache lines. `runs` may be null.
struct Upcoming {
  const Run<void>* runs = nullptr;
  Index offset = 0;

  Upcoming from(int position) const {
    return {runs != nullptr ? runs + position : nullptr, offset};
  }
};

/// Pairs of real rows, a and b, with one pair for each lane. Each row is its modes from mx = 0 to
/// `cut`, followed by padding up to a multiple of half the lanes.
template <class Real>
struct RealRowPairs {
  Complex<Real>* const* rows;  ///< every a, and then every b
  Index offset;                ///< from those addresses to the rows
  int cut;
  int length;
  const int* places;  ///< the element of the tile that each position of a line is stored at
};

template <class Real>
struct Kernels {
  /// `down` multiplies by the twiddle factors after each small DFT, and `up` before it.
  /// `down_from` reads lines in memory, and `up_to` writes them. A bottom round has no twiddle
  /// factors, so it is the same in both directions. It may work in place.
  struct OfRadix {
    void (*down)(const Round<Real>&, Real* tile, Upcoming);
    void (*up)(const Round<Real>&, Real* tile, Upcoming);
    void (*down_from)(const Round<Real>&, const StridedLines<Real>&, Real* tile);
    void (*up_to)(const Round<Real>&, const Real* tile, const StridedLines<Real>&);
    void (*bottom)(int groups, const Real* in, Real* out, Upcoming);
    void (*bottom_to)(int groups, const Real* in, const StridedLines<Real>&, Upcoming);
  };

  int lanes;
  std::array<OfRadix, largest_radix + 1> radices;

  /// Fills a tile with the modes of a + i b. `part_rows` is the reverse, for a tile that has mode
  /// -m at position m, and it sets the padding to zero.
  void (*pair_rows)(RealRowPairs<Real>, Real* tile);
  void (*part_rows)(const Real* tile, RealRowPairs<Real>);
  /// Writes a tile's real parts to the first half of `rows`, and its imaginary parts to the second.
  /// `elements` lists the element of each point of a row, of which there are at least `lanes`.
  void (*write_rows)(const Real* tile, std::span<const int> elements, Real* const* rows);
};

/// The kernels for the instruction set that is in use.
template <class Real>
const Kernels<Real>& kernels();

}  // namespace whorl::host::simd
