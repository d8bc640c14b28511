// Defines the CPU's transforms along y and z. A tile of a few neighbouring lines is gathered into a
// buffer, transformed by FFTW in cache, and scattered back. The loads and stores are the same
// functors that cuFFT calls on a GPU.
#pragma once

#include <algorithm>
#include <vector>

#include "solver/backend/backend.hpp"
#include "solver/host/fftw.hpp"
#include "solver/host/parallel.hpp"
#include "solver/host/scratch.hpp"

namespace whorl::host {

/// Divides the lines of a pass into tiles of up to `tile_width` neighbouring columns.
template <class Real>
class Tiles {
 public:
  explicit Tiles(const PassShape& shape) : shape_(shape) {}

  Index count() const { return Index{across_} * shape_.fields * shape_.rows; }
  /// The elements of a buffer for one tile.
  Index size() const { return Index{width_} * distance_; }
  Tile operator[](Index t) const {
    const Line line{static_cast<int>(t % across_) * width_,
                    static_cast<int>(t / across_ % shape_.fields),
                    static_cast<int>(t / across_ / shape_.fields)};
    return {line, std::min(width_, shape_.used_columns - line.column), shape_.length, distance_};
  }
  Tile last() const { return (*this)[across_ - 1]; }

  void gather(Complex<Real>* dense, Tile tile, Complex<Real>* buffer) const {
    tile.gather(Dense{shape_, dense}, buffer);
  }
  void scatter(const Complex<Real>* buffer, Tile tile, Complex<Real>* dense) const {
    tile.scatter(buffer, Dense{shape_, dense});
  }

 private:
  struct Dense {
    PassShape shape;
    Complex<Real>* data;

    Run<Complex<Real>> find(Line line, int i, int count) const {
      const Index row = Index{line.row} * shape.fields + line.field;
      return {data + i * shape.lines() + row * shape.columns + line.column, count};
    }
    void prefetch(Line line, int i, int count) const { prefetch_lines(find(line, i, count)); }
  };

  static constexpr int cache_line = 64 / sizeof(Complex<Real>);

  PassShape shape_;
  int width_ = std::min(tile_width, shape_.used_columns);
  int across_ = ceil_div(shape_.used_columns, width_);
  /// Elements from one line to the next in the buffer. The extra cache line keeps a tile's lines
  /// from competing for the same cache sets.
  int distance_ = (ceil_div(shape_.length, cache_line) + 1) * cache_line;
};

/// FFTW's plans for a tile: one for a full tile, and one for the last tile of a row, which may be
/// narrower.
template <class Real>
class TilePlan {
 public:
  TilePlan(const Tiles<Real>& tiles, Complex<Real>* in, Complex<Real>* out, int sign)
      : width_(tiles[0].count),
        whole_(plan(tiles[0], in, out, sign)),
        last_(plan(tiles.last(), in, out, sign)) {}

  void run(Tile tile, Complex<Real>* in, Complex<Real>* out) const {
    (tile.count == width_ ? whole_ : last_).run(in, out);
  }

 private:
  static FftwPlan<Real> plan(Tile tile, Complex<Real>* in, Complex<Real>* out, int sign) {
    const auto distance = static_cast<int>(tile.distance);
    return {{{&tile.length, 1}, tile.count, distance, distance}, in, out, sign};
  }

  int width_;
  FftwPlan<Real> whole_, last_;
};

template <class Real>
class TiledPass final : public InversePass, public ForwardPass {
 public:
  TiledPass(Backend& backend, const PassShape& shape, int sign)
      : tiles_(shape),
        in_(backend, tiles_.size()),
        out_(backend, tiles_.size()),
        plan_(tiles_, in_[0], out_[0], sign) {}

  void run(const Load& load, void* dense) override {
    for_each_tile([&](Tile tile, Complex<Real>* in, Complex<Real>* out) {
      load.gather(tile, in);
      plan_.run(tile, in, out);
      tiles_.scatter(out, tile, static_cast<Complex<Real>*>(dense));
    });
  }

  void run(void* dense, const Store& store) override {
    for_each_tile([&](Tile tile, Complex<Real>* in, Complex<Real>* out) {
      tiles_.gather(static_cast<Complex<Real>*>(dense), tile, in);
      plan_.run(tile, in, out);
      store.scatter(tile, out);
    });
  }

 private:
  template <class Work>
  void for_each_tile(const Work& work) const {
    share_out(tiles_.count(), [&](int worker, Index first, Index end) {
      for (Index t = first; t < end; ++t) work(tiles_[t], in_[worker], out_[worker]);
    });
  }

  Tiles<Real> tiles_;
  Scratch<Complex<Real>> in_, out_;
  TilePlan<Real> plan_;
};

/// The spectral update, one tile at a time. All fields of a tile stay in cache from the forward
/// transforms to the inverse ones.
template <class Real>
class TiledSpectralUpdate final : public SpectralUpdate {
 public:
  TiledSpectralUpdate(Backend& backend, const PassShape& shape, const ModeKernel& sample)
      : tiles_(shape),
        fields_(backend, tiles_.size() * (std::max(sample.n_products(), sample.n_inputs()) + 1)),
        forward_(tiles_, fields_[0], fields_[0] + tiles_.size(), FFTW_FORWARD),
        inverse_(tiles_, fields_[0], fields_[0] + tiles_.size(), FFTW_BACKWARD) {}

  void run(const ModeKernel& kernel, DenseFields dense, double* sums) override {
    const Fields<Real> fields{static_cast<Complex<Real>*>(dense.data), dense.stride};
    const int n = kernel.n_sums();
    tile_sums_.assign(tiles_.count() * n, 0);
    share_out(tiles_.count(), [&](int worker, Index first, Index end) {
      for (Index t = first; t < end; ++t) {
        update_tile(tiles_[t], kernel, fields, fields_[worker], &tile_sums_[t * n]);
      }
    });
    std::fill_n(sums, n, 0);
    for (Index i = 0; i < std::ssize(tile_sums_); ++i) sums[i % n] += tile_sums_[i];
  }

 private:
  void update_tile(Tile tile, const ModeKernel& kernel, Fields<Real> dense, Complex<Real>* scratch,
                   double* sums) const {
    const Fields<Real> modes{scratch + tiles_.size(), tiles_.size()};
    for (int field = 0; field < kernel.n_products(); ++field) {
      tiles_.gather(dense[field], tile, scratch);
      forward_.run(tile, scratch, modes[field]);
    }
    kernel.visit(tile, dense_fields(modes), sums);
    for (int field = 0; field < kernel.n_inputs(); ++field) {
      inverse_.run(tile, modes[field], scratch);
      tiles_.scatter(scratch, tile, dense[field]);
    }
  }

  Tiles<Real> tiles_;
  Scratch<Complex<Real>> fields_;  ///< a tile for gathering and scattering, then one for each field
  TilePlan<Real> forward_, inverse_;
  std::vector<double> tile_sums_;
};

}  // namespace whorl::host
