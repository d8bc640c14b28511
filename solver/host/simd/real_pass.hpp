// Defines the CPU's transforms along x that end in real space, for outputs and particles. As in the
// real-space product, each lane of a tile carries two real rows a and b, as a + i b.
#pragma once

#include <array>

#include "solver/host/parallel.hpp"
#include "solver/host/scratch.hpp"
#include "solver/host/simd/fft.hpp"
#include "solver/host/tiles.hpp"

namespace whorl::host::simd {

template <class Real>
class ToRealRows final : public RealPass {
 public:
  /// Each row must be stored in one piece, with its padding. The grid may be coarser than the
  /// run's, but not so coarse that it drops modes along x.
  static bool suits(const RowsToReal& rows) {
    const int half = kernels<Real>().lanes / 2;
    const int cut = rows.load.layout().value().cut[0];
    return 2 * cut < rows.length && rows.length >= 2 * half &&
           rows.load.find_row(0).count >= ceil_div(cut + 1, half) * half;
  }

  ToRealRows(Backend& backend, const RowsToReal& rows)
      : rows_(rows), fft_(rows.length), tiles_(backend, fft_.tile_size()) {
    for (int position = 0; const int x : fft_.order_at_bottom()) {
      element_of_x_[x] = places_[position++];
    }
  }

  void run(void* points) override {
    const int lines = rows_.rows * rows_.fields;
    const int per_tile = 2 * fft_.lanes();
    share_out(ceil_div(lines, per_tile), [&](int worker, Index first, Index end) {
      for (Index tile = first; tile < end; ++tile) {
        std::array<Complex<Real>*, PointKernel::Points::most_rows> modes{};
        std::array<Real*, PointKernel::Points::most_rows> values{};
        for (int row = 0; row < per_tile; ++row) {
          // The last tile repeats the last line.
          const int line = std::min(static_cast<int>(tile) * per_tile + row, lines - 1);
          modes.at(row) = static_cast<Complex<Real>*>(rows_.load.find_row(line).first);
          values.at(row) = static_cast<Real*>(points) + Index{line} * rows_.length;
        }
        transform(modes.data(), tiles_[worker], values.data());
      }
    });
  }

 private:
  void transform(Complex<Real>* const* modes, Real* tile, Real* const* values) const {
    kernels<Real>().pair_rows({modes, 0, cut_, fft_.length(), places_.data()}, tile);
    fft_.enter(tile);
    for (int block = 0; block < fft_.blocks(); ++block) {
      fft_.descend(fft_.block(tile, block), fft_.block(tile, block));
    }
    kernels<Real>().write_rows(tile, element_of_x_, values);
  }

  RowsToReal rows_;
  int cut_ = rows_.load.layout().value().cut[0];
  Fft<Real> fft_;
  std::vector<int> places_ = fft_.places();
  std::vector<int> element_of_x_ = std::vector<int>(rows_.length);
  Scratch<Real> tiles_;
};

}  // namespace whorl::host::simd
