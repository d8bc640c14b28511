// This is the CPU's FFT. It transforms a tile of lines at once, with one line in each lane of a
// SIMD vector, so that a butterfly is the same arithmetic as for a single line.
//
// It works like the GPU's, which solver/kernels/fused/block_fft.hpp describes. There is one round
// for each factor of the length. Going down the rounds leaves the digits of the indices reversed,
// going up restores them, and pointwise work is done at the bottom. The top round splits a line
// into blocks that the other rounds treat separately, so one block of every field can go down, be
// worked on and come back up while it is in the fastest cache.
//
// Every transform here is the inverse one, sum_j f_j exp(+2 pi i j k / n). A forward transform is
// the same with either j or k replaced by its negative, which costs nothing: the callers just list
// the elements in another order.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "solver/host/simd/kernels.hpp"

namespace whorl::host::simd {

/// How the top round splits a line: into `count` blocks of `length` positions, which begin `gap`
/// elements apart in a tile.
struct Blocks {
  int count, length, gap;
};

Blocks blocks_of(int length);

template <class Real>
class Fft {
 public:
  /// The length must have no prime factor above 7.
  explicit Fft(int length);
  Fft(const Fft&) = delete;
  Fft& operator=(const Fft&) = delete;

  int length() const { return length_; }
  int lanes() const { return kernels_.lanes; }
  int blocks() const { return top().radix; }
  int block_length() const { return top().stride; }

  /// The reals that a tile takes, and where one of its blocks begins.
  Index tile_size() const { return Index{blocks()} * top().gap * 2 * lanes(); }
  Real* block(Real* tile, int number) const {
    return tile + Index{number} * top().gap * 2 * lanes();
  }
  /// The element of a tile at which each position of a line is stored.
  std::vector<int> places() const;

  /// The index k of the result that each position holds at the bottom.
  std::vector<int> order_at_bottom() const;

  /// The top round, downwards: from lines in memory, or in place.
  void enter(const StridedLines<Real>& lines, Real* tile) const {
    of(top()).down_from(top(), lines, tile);
  }
  void enter(Real* tile) const { of(top()).down(top(), tile, {}); }

  /// The other rounds of one block, downwards. The last writes to `out`, which may be the block, or
  /// to lines in memory. The first prefetches `upcoming`, and the last `upcoming_out` unless it
  /// is also the first.
  void descend(Real* block, Real* out, Upcoming upcoming = {}) const {
    of(bottom()).bottom(bottom().groups, block, out, descend_to_bottom(block, upcoming));
  }
  void descend(Real* block, const StridedLines<Real>& out, Upcoming upcoming,
               Upcoming upcoming_out) const {
    const Upcoming left = descend_to_bottom(block, upcoming);
    of(bottom()).bottom_to(bottom().groups, block, out, left.runs != nullptr ? left : upcoming_out);
  }

  /// The other rounds of one block, upwards.
  void ascend(Real* block) const {
    of(bottom()).bottom(bottom().groups, block, block, {});
    for (std::size_t i = rounds_.size() - 2; i > 0; --i) of(rounds_[i]).up(rounds_[i], block, {});
  }

  /// The top round, upwards: to lines in memory, or in place.
  void leave(const Real* tile, const StridedLines<Real>& lines) const {
    of(top()).up_to(top(), tile, lines);
  }
  void leave(Real* tile) const { of(top()).up(top(), tile, {}); }

 private:
  const Round<Real>& top() const { return rounds_.front(); }
  const Round<Real>& bottom() const { return rounds_.back(); }
  const typename Kernels<Real>::OfRadix& of(const Round<Real>& round) const {
    return kernels_.radices[round.radix];
  }

  /// Returns what is left to prefetch, if there is no round between the top and the bottom.
  Upcoming descend_to_bottom(Real* block, Upcoming upcoming) const {
    for (std::size_t i = 1; i + 1 < rounds_.size(); ++i) {
      of(rounds_[i]).down(rounds_[i], block, std::exchange(upcoming, {}));
    }
    return upcoming;
  }

  const Kernels<Real>& kernels_ = kernels<Real>();
  int length_;
  std::vector<Round<Real>> rounds_;  ///< at least two; those after the top cover one block
  std::vector<std::vector<Complex<Real>>> twiddles_;
};

extern template class Fft<float>;
extern template class Fft<double>;

}  // namespace whorl::host::simd
