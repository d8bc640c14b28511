// Defines the CPU's plan that takes each z plane through its y, x and y transforms on one thread.
// The plane stays in that core's cache, where the products overwrite the inputs, and the threads
// never wait for one another. The x transforms need no memory beyond the cache, so they use that
// time to prefetch the next plane.
#pragma once

#include <algorithm>
#include <vector>

#include "core/stopwatch.hpp"
#include "solver/host/simd/passes.hpp"
#include "solver/host/simd/tile_product.hpp"

namespace whorl::host::simd {

/// Prefetches a list of runs, a few cache lines at a time.
template <class Real>
class Prefetcher {
 public:
  Prefetcher(std::span<const Run<void>> runs, int instalments) : runs_(runs) {
    for (const Run<void>& run : runs) each_ += run.count;
    each_ = ceil_div(each_, instalments);
  }

  void operator()() {
    for (due_ += each_; due_ > 0 && !runs_.empty(); runs_ = runs_.subspan(1)) {
      prefetch_lines<Complex<Real>>({static_cast<Complex<Real>*>(runs_[0].first), runs_[0].count});
      due_ -= runs_[0].count;
    }
  }

 private:
  std::span<const Run<void>> runs_;
  int each_ = 0, due_ = 0;
};

template <class Real>
class Planes final : public PlaneProduct {
 public:
  /// The scratch memory must have a plane for each thread, and its rows must be padded to whole
  /// halves of a vector.
  static bool suits(const ProductPlanes& work) {
    const int half = kernels<Real>().lanes / 2;
    return work.along_y.rows >= thread_count() &&
           ceil_div(kept_columns(work), half) * half <= work.along_y.columns;
  }

  Planes(Backend& backend, const ProductPlanes& work)
      : shape_(of_one_plane(work.along_y)),
        n_inputs_(work.along_x.map.n_inputs()),
        n_products_(work.along_x.map.n_products()),
        kept_(kept_columns(work)),
        scratch_(static_cast<Complex<Real>*>(work.scratch)),
        inverse_(Worker<Real>::for_pass(backend, shape_, fft_, fused::inverse)),
        forward_(Worker<Real>::for_pass(backend, shape_, fft_, fused::forward)),
        product_(backend, work.along_x) {
    const RowPairs pairs(1, shape_.length);
    const int lanes = product_.lanes();
    for (int number = 0; number < ceil_div(pairs.count(), lanes); ++number) {
      RowTile& tile = row_tiles_.emplace_back();
      for (int row = 0; row < 2 * lanes; ++row) {
        tile.numbers.at(row) = pairs.row_of_tile(number, lanes, row);
        tile.addresses.at(row) = scratch_ + tile.numbers.at(row) * stride_;
      }
    }
  }

  void run(const Load& load, const Store& store, int planes, double* peak) override {
    share_out_with_peak(planes, peak, [&](int worker, int first, int end, double* own_peak) {
      const Stopwatch clock;
      double seconds_along_x = 0;
      std::vector<Run<void>> next;
      inverse_[worker].ready();
      forward_[worker].ready();
      Complex<Real>* const own = scratch_ + worker * stride_ * shape_.length;
      if (has_gaps()) zero_own_padding(own);
      for (int z = first; z < end; ++z) {
        const DenseArray<Real> plane{shape_, own, z, stride_};
        along_y(inverse_[worker], load, plane, n_inputs_, z);
        next.resize(z + 1 < end && prefetches_ ? Index{shape_.fields} * shape_.length : 0);
        find_plane(load, z + 1, next);
        seconds_along_x += timed([&] { along_x(worker, plane, next, own_peak); });
        along_y(forward_[worker], plane, store, n_products_, z);
      }
      if (has_gaps()) zero_padding_of_chunk(own - scratch_);
      if (first == 0 && seconds_along_x > 0) share_along_x_ = seconds_along_x / clock.seconds();
    });
  }

  void set_kernel(const PointKernel& kernel) override { product_.set_kernel(kernel); }
  std::optional<double> share_along_x() const override { return share_along_x_; }

 private:
  static constexpr Index cache_line = per_cache_line<Complex<Real>>;
  static_assert(2 * cache_line <= ProductPlanes::cpu_slack);

  /// The rows of one tile of the x transforms, in the first field of the first thread's plane.
  struct RowTile {
    std::array<int, PointKernel::Points::most_rows> numbers{};
    typename TileProduct<Real>::Rows addresses{};
  };

  /// Returns how many columns are not padding.
  static int kept_columns(const ProductPlanes& work) {
    return work.along_x.load.layout().value().cut[0] + 1;
  }

  static PassShape of_one_plane(PassShape shape) {
    shape.rows = 1;
    return shape;
  }

  bool has_gaps() const { return stride_ != shape_.lines(); }

  /// Other plans use the same memory without the gaps between its rows, and so leave their data in
  /// this plan's padding.
  void zero_own_padding(Complex<Real>* plane) const {
    for (int y = 0; y < shape_.length; ++y) {
      for (int field = 0; field < shape_.fields; ++field) {
        Complex<Real>* const row = plane + y * stride_ + Index{field} * shape_.columns;
        std::fill(row + kept_, row + shape_.columns, Complex<Real>{});
      }
    }
  }

  /// Restores the zeros of those plans' padding. A worker stays inside its own plane, which begins
  /// at the element `first`, because the others may still be at work.
  void zero_padding_of_chunk(Index first) const {
    const Index end = first + stride_ * shape_.length;
    for (Index row = first - first % shape_.columns; row + kept_ < end; row += shape_.columns) {
      std::fill(scratch_ + std::max(row + kept_, first),
                scratch_ + std::min(row + shape_.columns, end), Complex<Real>{});
    }
  }

  template <class Source, class Destination>
  void along_y(Worker<Real>& worker, const Source& source, const Destination& destination,
               int fields, int z) const {
    for (int field = 0; field < fields; ++field) {
      for (int column = 0; column < shape_.used_columns; column += fft_.lanes()) {
        worker.transform(source, destination, tiles_.starting_at({column, field, z}));
      }
    }
  }

  /// Finds where the rows of all fields of plane `z` are, unless `runs` is empty.
  void find_plane(const Load& load, int z, std::vector<Run<void>>& runs) const {
    for (int field = 0; !runs.empty() && field < shape_.fields; ++field) {
      const auto own = std::span(runs).subspan(Index{field} * shape_.length, shape_.length);
      if (move_runs(load, {0, field, z}, own)) continue;
      load.find({0, field, z}, shape_.used_columns, every_y_, own.data());
    }
  }

  void along_x(int worker, const DenseArray<Real>& plane, std::span<const Run<void>> next,
               double* peak) const {
    Prefetcher<Real> prefetch(next, static_cast<int>(row_tiles_.size()) * product_.pauses());
    const auto offset = [&](int field) {
      return plane.data - scratch_ + Index{field} * shape_.columns;
    };
    for (const RowTile& tile : row_tiles_) {
      for (int field = 0; field < n_inputs_; ++field) {
        product_.load(worker, field, tile.addresses, offset(field));
      }
      product_.multiply(worker, {tile.numbers, plane.first_row}, peak, [&] { prefetch(); });
      for (int field = 0; field < n_products_; ++field) {
        product_.store(worker, field, tile.addresses, offset(field));
      }
    }
  }

  PassShape shape_;
  int n_inputs_, n_products_, kept_;
  Complex<Real>* scratch_;
  /// The rows of a plane lie an odd number of cache lines apart. Otherwise the points of a line
  /// along y could all compete for a few sets of the cache.
  Index stride_ = (ceil_div(shape_.lines(), cache_line) | 1) * cache_line;
  /// Prefetching pays only if the cache has room for the next plane beside this one.
  bool prefetches_ = shape_.lines() * shape_.length * sizeof(Complex<Real>) < 768UL * 1024;

  Fft<Real> fft_{shape_.length};
  Tiles tiles_{shape_, fft_.lanes(), 1, fft_.lanes()};
  std::vector<int> every_y_ = input_order(shape_.length, fused::inverse);
  std::vector<Worker<Real>> inverse_, forward_;
  std::vector<RowTile> row_tiles_;
  TileProduct<Real> product_;
  double share_along_x_ = 0.5;  ///< of the time of the first thread
};

}  // namespace whorl::host::simd
