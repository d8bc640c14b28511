// The CPU's transforms. Lines are gathered through the load, transformed in cache, and scattered
// through the store: the same functors that cuFFT calls on a GPU.
#pragma once

#include <algorithm>
#include <vector>

#include "solver/backend.hpp"
#include "solver/host/fftw.hpp"
#include "solver/host/host.hpp"
#include "solver/host/parallel.hpp"

namespace whorl::host {

/// An array for each worker.
template <class T>
class Scratch {
 public:
  Scratch(Backend& backend, Index size) {
    for (int worker = 0; worker < thread_count(); ++worker) buffers_.emplace_back(backend, size);
  }

  T* operator[](int worker) const { return buffers_[worker].data(); }

 private:
  std::vector<Buffer<T>> buffers_;
};

/// The dense side of a pass, as an index map.
template <class Real>
struct DenseMap {
  PassShape shape;
  Complex<Real>* values;

  Index offset(Line line, int i) const {
    return i * shape.lines() + (Index{line.row} * shape.fields + line.field) * shape.columns +
           line.column;
  }
  Complex<Real> load(Line line, int i) const { return values[offset(line, i)]; }
  void store(Line line, int i, Complex<Real> value) const { values[offset(line, i)] = value; }
};

template <class Real>
class TiledPass final : public InversePass, public ForwardPass {
 public:
  TiledPass(Backend& backend, const PassShape& shape, int sign)
      : shape_(shape),
        in_(backend, Index{width_} * distance_),
        out_(backend, Index{width_} * distance_),
        whole_(plan(width_, sign)),
        last_(plan(shape.columns - (tiles_across_ - 1) * width_, sign)) {}

  void run(const Load& load, void* dense) override { transform(load, Store(dense_map(dense))); }
  void run(void* dense, const Store& store) override { transform(Load(dense_map(dense)), store); }

 private:
  FftwPlan<Real> plan(int lines, int sign) const {
    return {{{&shape_.length, 1}, lines, distance_, distance_}, in_[0], out_[0], sign};
  }

  DenseMap<Real> dense_map(void* dense) const {
    return {shape_, static_cast<Complex<Real>*>(dense)};
  }

  void transform(const Load& load, const Store& store) {
    const Index tiles = Index{tiles_across_} * shape_.fields * shape_.rows;
    share_out(tiles, [&](int worker, Index first, Index end) {
      for (Index t = first; t < end; ++t) {
        const Line line{static_cast<int>(t % tiles_across_) * width_,
                        static_cast<int>(t / tiles_across_ % shape_.fields),
                        static_cast<int>(t / tiles_across_ / shape_.fields)};
        const Tile tile{line, std::min(width_, shape_.columns - line.column), shape_.length,
                        distance_};
        load.gather(tile, in_[worker]);
        (tile.count == width_ ? whole_ : last_).run(in_[worker], out_[worker]);
        store.scatter(tile, out_[worker]);
      }
    });
  }

  static constexpr int cache_line = 64 / sizeof(Complex<Real>);

  PassShape shape_;
  int width_ = std::min(2 * cache_line, shape_.columns);
  int tiles_across_ = ceil_div(shape_.columns, width_);
  /// One cache line more than needed, so that a tile's lines do not compete for the same sets.
  int distance_ = (ceil_div(shape_.length, cache_line) + 1) * cache_line;
  Scratch<Complex<Real>> in_, out_;
  FftwPlan<Real> whole_, last_;
};

/// Goes row by row, each by way of the cache.
template <class Real>
class RowRealPass final : public RealPass {
 public:
  RowRealPass(Backend& backend, const RowsToReal& rows)
      : rows_(rows), modes_(backend, Index{half_} * rows.fields), points_(backend, row_size_) {
    if (rows.fields > 0) {
      plan_ = {{{&rows.length, 1}, rows.fields, half_, rows.length}, modes_[0], points_[0]};
    }
  }

  /// The row's points, as [field][x], until the worker's next call.
  const Real* transform(int row, int worker) const {
    for (int field = 0; field < rows_.fields; ++field) {
      rows_.load.gather(Tile::of_row(row * rows_.fields + field, half_),
                        modes_[worker] + Index{field} * half_);
    }
    if (rows_.fields > 0) plan_.run(modes_[worker], points_[worker]);
    return points_[worker];
  }

  void run(void* points) override {
    share_out(rows_.rows, [&](int worker, Index first, Index end) {
      for (auto row = static_cast<int>(first); row < end; ++row) {
        std::copy_n(transform(row, worker), row_size_,
                    static_cast<Real*>(points) + row * row_size_);
      }
    });
  }

 private:
  RowsToReal rows_;
  int half_ = rows_.length / 2 + 1;
  Index row_size_ = Index{rows_.length} * rows_.fields;
  Scratch<Complex<Real>> modes_;
  Scratch<Real> points_;
  FftwPlan<Real> plan_;
};

/// Real fields never leave the cache.
template <class Real>
class RowTurnAround final : public TurnAround {
 public:
  RowTurnAround(Backend& backend, const Turn& turn)
      : turn_(turn),
        to_real_(backend, turn.to_real()),
        modes_(backend, Index{half_} * n_products_),
        products_(backend, Index{turn.length} * n_products_),
        forward_({{&turn.length, 1}, n_products_, turn.length, half_}, products_[0], modes_[0]) {}

  void run(double* peak) override {
    std::vector<double> peaks(thread_count());
    share_out(turn_.rows, [&](int worker, Index first, Index end) {
      double highest = 0;
      for (auto row = static_cast<int>(first); row < end; ++row) {
        const PointMap::Row points{row, turn_.length, to_real_.transform(row, worker),
                                   products_[worker]};
        if (peak != nullptr) highest = std::max(highest, turn_.map.peak(points));
        turn_.map.apply(points);
        from_real_space(row, worker);
      }
      peaks[worker] = highest;
    });
    if (peak != nullptr) *peak = std::max(*peak, std::ranges::max(peaks));
  }

 private:
  void from_real_space(int row, int worker) const {
    forward_.run(products_[worker], modes_[worker]);
    for (int field = 0; field < n_products_; ++field) {
      turn_.store.scatter(Tile::of_row(row * n_products_ + field, half_),
                          modes_[worker] + Index{field} * half_);
    }
  }

  Turn turn_;
  int n_products_ = turn_.map.n_products();
  int half_ = turn_.length / 2 + 1;
  RowRealPass<Real> to_real_;
  Scratch<Complex<Real>> modes_;
  Scratch<Real> products_;
  FftwPlan<Real> forward_;
};

}  // namespace whorl::host
