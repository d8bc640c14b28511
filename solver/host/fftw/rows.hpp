// Defines the transforms along x with FFTW, which work in cache on one or two rows at a time. They
// serve the lengths that whorl's own FFT (host/simd/) cannot do, the transforms of sampled fields,
// and those of outputs on pencils or on a coarser grid.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "solver/host/fftw/plan.hpp"
#include "solver/host/scratch.hpp"
#include "solver/host/tiles.hpp"
#include "solver/kernels/row_pairs.hpp"

namespace whorl::host {

template <class Real>
class FftwRealPass final : public RealPass {
 public:
  FftwRealPass(Backend& backend, const RowsToReal& rows)
      : rows_(rows),
        modes_(backend, half_),
        points_(backend, rows.length),
        plan_({{&rows.length, 1}, 1, half_, rows.length}, modes_[0], points_[0]) {}

  void run(void* points) override {
    share_out(Index{rows_.rows} * rows_.fields, [&](int worker, Index first, Index end) {
      for (Index line = first; line < end; ++line) {
        rows_.load.gather(Tile::of_row(static_cast<int>(line), half_), modes_[worker]);
        plan_.run(modes_[worker], points_[worker]);
        std::copy_n(points_[worker], rows_.length,
                    static_cast<Real*>(points) + line * rows_.length);
      }
    });
  }

 private:
  RowsToReal rows_;
  int half_ = rows_.length / 2 + 1;
  Scratch<Complex<Real>> modes_;
  Scratch<Real> points_;
  FftwPlan<Real> plan_;
};

/// The real-space product. Two real rows a and b of a field share one complex transform, as a + i
/// b, because FFTW's real transforms are far less well vectorised.
template <class Real>
class FftwProduct final : public RealSpaceProduct {
  using Value = Complex<Real>;

 public:
  FftwProduct(Backend& backend, ProductRows product)
      : product_(std::move(product)),
        halves_(backend, 2 * kept_),
        padded_(backend, length_),
        spectrum_(backend, length_),
        inputs_(backend, stride_ * std::max(n_inputs_, 1)),
        products_(backend, stride_ * n_products_),
        inverse_({{&length_, 1}, 1, 0, 0}, padded_[0], inputs_[0], FFTW_BACKWARD),
        forward_({{&length_, 1}, 1, 0, 0}, products_[0], spectrum_[0], FFTW_FORWARD) {
    std::iota(x_.begin(), x_.end(), 0);
  }

  void run(double* peak) override {
    std::vector<double> peaks(thread_count());
    share_out(pairs_.count(), [&](int worker, Index first, Index end) {
      for (auto pair = static_cast<int>(first); pair < end; ++pair) {
        const Array<int, 2> rows = pairs_[pair];
        const PointKernel::Points points{x_,          rows.items,        inputs_[worker],
                                         2 * stride_, products_[worker], 2 * stride_};
        for (int field = 0; field < n_inputs_; ++field) to_real_space(rows, field, worker);
        if (peak != nullptr) peaks[worker] = std::max(peaks[worker], product_.map.peak(points));
        product_.map.apply(points);
        for (int field = 0; field < n_products_; ++field) from_real_space(rows, field, worker);
      }
    });
    if (peak != nullptr) *peak = std::max(*peak, std::ranges::max(peaks));
  }
  void set_kernel(const PointKernel& kernel) override { product_.map = kernel; }

 private:
  void to_real_space(Array<int, 2> rows, int field, int worker) const {
    Value* a = halves_[worker];
    Value* b = a + kept_;
    product_.load.gather(Tile::of_row(rows[0] * n_inputs_ + field, kept_), a);
    product_.load.gather(Tile::of_row(rows[1] * n_inputs_ + field, kept_), b);
    join_rows(a, b, {length_, kept_}, padded_[worker]);
    inverse_.run(padded_[worker], inputs_[worker] + field * stride_);
  }

  void from_real_space(Array<int, 2> rows, int field, int worker) const {
    Value* a = halves_[worker];
    Value* b = a + kept_;
    forward_.run(products_[worker] + field * stride_, spectrum_[worker]);
    part_rows(spectrum_[worker], {length_, kept_}, a, b);
    product_.store.scatter(Tile::of_row(rows[1] * n_products_ + field, kept_), b);
    product_.store.scatter(Tile::of_row(rows[0] * n_products_ + field, kept_), a);
  }

  struct Sizes {
    int length, kept;
  };

  /// Builds the spectrum of a + i b in `line`, from the half spectra of a and b. The modes beyond
  /// the cut are never written, and stay zero.
  static void join_rows(const Value* a, const Value* b, Sizes sizes, Value* line) {
    WHORL_INDEPENDENT
    for (int m = 0; m < sizes.kept; ++m) line[m] = paired(a[m], b[m], false);
    WHORL_INDEPENDENT
    for (int m = 1; m < sizes.kept; ++m) line[sizes.length - m] = paired(a[m], b[m], true);
  }

  /// The reverse of `join_rows`: recovers the half spectra of a and b from `line`.
  static void part_rows(const Value* line, Sizes sizes, Value* a, Value* b) {
    for (int m = 0; m < sizes.kept; ++m) {
      const Array<Value, 2> halves = parted(line[m], line[m == 0 ? 0 : sizes.length - m]);
      a[m] = halves[0];
      b[m] = halves[1];
    }
  }

  ProductRows product_;
  RowPairs pairs_{product_};
  int n_inputs_ = product_.map.n_inputs();
  int n_products_ = product_.map.n_products();
  int length_ = product_.length;
  std::vector<int> x_ = std::vector<int>(length_);
  int kept_ = product_.cut + 1;
  /// Elements from one field's line to the next: aligned for SIMD, and not a large power of two.
  Index stride_ = Index{ceil_div(length_, 8) + 1} * 8;
  Scratch<Value> halves_, padded_, spectrum_, inputs_, products_;
  FftwPlan<Real> inverse_, forward_;
};

}  // namespace whorl::host
