// Defines the CPU's transforms along x, which work in cache on one or two rows at a time.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "solver/host/fftw.hpp"
#include "solver/host/parallel.hpp"
#include "solver/host/scratch.hpp"
#include "solver/kernels/row_pairs.hpp"

namespace whorl::host {

template <class Real>
class RowRealPass final : public RealPass {
 public:
  RowRealPass(Backend& backend, const RowsToReal& rows)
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
/// b, because FFTW's real transforms are far less well vectorised. If the number of rows is odd,
/// the last is paired with itself.
template <class Real>
class RowProduct final : public RealSpaceProduct {
  using Value = Complex<Real>;

 public:
  RowProduct(Backend& backend, ProductRows product)
      : product_(std::move(product)),
        halves_(backend, 2 * kept_),
        padded_(backend, length_),
        spectrum_(backend, length_),
        inputs_(backend, Index{stride_} * std::max(n_inputs_, 1)),
        products_(backend, Index{stride_} * n_products_),
        inverse_({{&length_, 1}, 1, 0, 0}, padded_[0], inputs_[0], FFTW_BACKWARD),
        forward_({{&length_, 1}, 1, 0, 0}, products_[0], spectrum_[0], FFTW_FORWARD) {}

  void run(double* peak) override {
    std::vector<double> peaks(thread_count());
    share_out(ceil_div(product_.rows, 2), [&](int worker, Index first, Index end) {
      for (auto pair = static_cast<int>(first); pair < end; ++pair) {
        const PointKernel::RowPair rows{2 * pair,        std::min(2 * pair + 1, product_.rows - 1),
                                        2 * length_,     2 * stride_,
                                        inputs_[worker], products_[worker]};
        for (int field = 0; field < n_inputs_; ++field) to_real_space(rows, field, worker);
        if (peak != nullptr) peaks[worker] = std::max(peaks[worker], product_.map.peak(rows));
        product_.map.apply(rows);
        for (int field = 0; field < n_products_; ++field) from_real_space(rows, field, worker);
      }
    });
    if (peak != nullptr) *peak = std::max(*peak, std::ranges::max(peaks));
  }

 private:
  void to_real_space(const PointKernel::RowPair& rows, int field, int worker) const {
    Value* a = halves_[worker];
    Value* b = a + kept_;
    product_.load.gather(Tile::of_row(rows.first * n_inputs_ + field, kept_), a);
    product_.load.gather(Tile::of_row(rows.second * n_inputs_ + field, kept_), b);
    join_(a, b, {length_, kept_}, padded_[worker]);
    inverse_.run(padded_[worker], inputs_[worker] + Index{field} * stride_);
  }

  void from_real_space(const PointKernel::RowPair& rows, int field, int worker) const {
    Value* a = halves_[worker];
    Value* b = a + kept_;
    forward_.run(products_[worker] + Index{field} * stride_, spectrum_[worker]);
    part_(spectrum_[worker], {length_, kept_}, a, b);
    product_.store.scatter(Tile::of_row(rows.second * n_products_ + field, kept_), b);
    product_.store.scatter(Tile::of_row(rows.first * n_products_ + field, kept_), a);
  }

  struct Sizes {
    int length, kept;
  };

  using Four = Lanes<Real>;

  static Complex<Four> load(Value* first, Index step) {
    return Four::template load<1>({first, 0}, 0, step)[0];
  }
  static void store(Value* first, Index step, const Complex<Four>& value) {
    Four::template store<1>({first, 0}, 0, step, {value});
  }

  /// Builds the spectrum of a + i b in `line`, from the half spectra of a and b. The modes beyond
  /// the cut are never written, and stay zero.
  static void join_rows(Value* a, Value* b, Sizes sizes, Value* line) {
    line[0] = paired(a[0], b[0], false);
    int m = 1;
    for (; m + Four::n_lanes <= sizes.kept; m += Four::n_lanes) {
      store(line + sizes.length - m, -1, paired(load(a + m, 1), load(b + m, 1), true));
      store(line + m, 1, paired(load(a + m, 1), load(b + m, 1), false));
    }
    for (; m < sizes.kept; ++m) {
      line[sizes.length - m] = paired(a[m], b[m], true);
      line[m] = paired(a[m], b[m], false);
    }
  }

  /// The reverse of `join_rows`: recovers the half spectra of a and b from `line`.
  static void part_rows(Value* line, Sizes sizes, Value* a, Value* b) {
    const auto part = [&](int m, Value opposite) {
      const Array<Value, 2> halves = parted(line[m], opposite);
      a[m] = halves[0];
      b[m] = halves[1];
    };
    part(0, line[0]);
    int m = 1;
    for (; m + Four::n_lanes <= sizes.kept; m += Four::n_lanes) {
      const auto halves = parted(load(line + m, 1), load(line + sizes.length - m, -1));
      store(a + m, 1, halves[0]);
      store(b + m, 1, halves[1]);
    }
    for (; m < sizes.kept; ++m) part(m, line[sizes.length - m]);
  }

  decltype(&join_rows) join_ = Hot<join_rows>::best();
  decltype(&part_rows) part_ = Hot<part_rows>::best();
  ProductRows product_;
  int n_inputs_ = product_.map.n_inputs();
  int n_products_ = product_.map.n_products();
  int length_ = product_.length;
  int kept_ = product_.cut + 1;
  /// Elements from one field's line to the next: aligned for SIMD, and not a large power of two.
  int stride_ = (ceil_div(length_, 8) + 1) * 8;
  Scratch<Value> halves_, padded_, spectrum_, inputs_, products_;
  FftwPlan<Real> inverse_, forward_;
};

}  // namespace whorl::host
