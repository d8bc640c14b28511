// Computes the real-space product for one tile of rows on a CPU: the inverse transforms along x,
// the products at each point, and the forward transforms. Each lane of a tile carries two real rows
// a and b of one field, as a + i b. The products are pointwise, so they are formed at the bottom of
// the FFT, one block at a time.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "solver/host/parallel.hpp"
#include "solver/host/scratch.hpp"
#include "solver/host/simd/fft.hpp"

namespace whorl::host::simd {

template <class Real>
class TileProduct {
 public:
  /// The addresses of a tile's rows of one field: every a, and then every b. There is room for the
  /// widest vector, which has 16 floats.
  using Rows = std::array<Complex<Real>*, PointKernel::Points::most_rows>;
  /// The numbers of those rows, as the point kernel knows them.
  struct Place {
    std::array<int, PointKernel::Points::most_rows> rows{};
    std::optional<int> plane{};
  };

  TileProduct(Backend& backend, const ProductRows& product)
      : map_(product.map),
        cut_(product.load.layout().value().cut[0]),
        fft_(product.length),
        tiles_(backend, fft_.tile_size() * std::max(map_.n_inputs(), map_.n_products())),
        points_(backend, block_size_ * map_.n_inputs()) {}

  void set_kernel(const PointKernel& kernel) { map_ = kernel; }

  int lanes() const { return fft_.lanes(); }
  /// The elements of a row that are read and written: its modes, and a little padding.
  int row_length() const { return ceil_div(cut_ + 1, lanes() / 2) * (lanes() / 2); }
  /// How often `multiply` calls `meanwhile`.
  int pauses() const { return fft_.blocks() * (map_.n_inputs() + map_.n_products()); }

  /// These two move one field of a worker's tile from its rows, and to them. The rows begin
  /// `offset` after their addresses. If a plane has an odd
  /// number of rows, its last is both the a and the b of a lane. The two results differ by
  /// round-off, and that of a is written last.
  void load(int worker, int field, const Rows& rows, Index offset = 0) const {
    kernels_.pair_rows(pairs_at(rows, offset), fields(worker)[field]);
    fft_.enter(fields(worker)[field]);
  }
  void store(int worker, int field, const Rows& rows, Index offset = 0) const {
    fft_.leave(fields(worker)[field]);
    kernels_.part_rows(fields(worker)[field], pairs_at(rows, offset));
  }

  /// Replaces the inputs that have been loaded with the products, and raises `*peak` unless it is
  /// null. It calls `meanwhile` at even intervals.
  template <class Meanwhile>
  void multiply(int worker, const Place& place, double* peak, const Meanwhile& meanwhile) const {
    const Arrays<Real> points{points_[worker], block_size_};
    for (int block = 0; block < fft_.blocks(); ++block) {
      const Arrays<Real> blocks{fft_.block(tiles_[worker], block), fft_.tile_size()};
      for (int field = 0; field < map_.n_inputs(); ++field) {
        meanwhile();
        fft_.descend(blocks[field], points[field]);
      }
      const int length = fft_.block_length();
      const PointKernel::Points all{std::span(x_).subspan(Index{block} * length, length),
                                    std::span(place.rows).first(Index{2} * lanes()),
                                    points.data,
                                    points.stride,
                                    blocks.data,
                                    blocks.stride,
                                    place.plane};
      if (peak != nullptr) *peak = std::max(*peak, map_.peak(all));
      map_.apply(all);
      for (int field = 0; field < map_.n_products(); ++field) {
        meanwhile();
        fft_.ascend(blocks[field]);
      }
    }
  }

 private:
  Arrays<Real> fields(int worker) const { return {tiles_[worker], fft_.tile_size()}; }
  RealRowPairs<Real> pairs_at(const Rows& rows, Index offset) const {
    return {rows.data(), offset, cut_, fft_.length(), places_.data()};
  }

  PointKernel map_;
  int cut_;
  const Kernels<Real>& kernels_ = kernels<Real>();
  Fft<Real> fft_;
  std::vector<int> places_ = fft_.places();
  std::vector<int> x_ = fft_.order_at_bottom();
  Index block_size_ = Index{2} * lanes() * (fft_.block_length() + 1);
  Scratch<Real> tiles_, points_;
};

/// Calls `work(worker, first, end, its peak)` as `share_out` does, and raises `*peak` to the
/// highest of the workers' peaks. All of those are null if `peak` is.
template <class Work>
void share_out_with_peak(Index count, double* peak, const Work& work) {
  std::vector<double> peaks(thread_count());
  share_out(count, [&](int worker, Index first, Index end) {
    double own = 0;
    work(worker, static_cast<int>(first), static_cast<int>(end), peak != nullptr ? &own : nullptr);
    peaks[worker] = own;
  });
  if (peak != nullptr) *peak = std::max(*peak, std::ranges::max(peaks));
}

}  // namespace whorl::host::simd
