// Defines the transforms along y and z for the lengths that whorl's own FFT (host/simd/) cannot do.
// A tile of a few neighbouring lines is gathered into a buffer, transformed by FFTW in cache, and
// scattered back.
#pragma once

#include <algorithm>
#include <vector>

#include "solver/host/fftw/plan.hpp"
#include "solver/host/scratch.hpp"
#include "solver/host/tiles.hpp"

namespace whorl::host {

/// The most lines in a tile.
inline constexpr int most_fftw_lines = 16;

/// The buffer of a tile holds it as [line][i]. An extra cache line between two lines keeps them
/// from competing for the same cache sets.
template <class Real>
struct FftwTiles : Tiles {
  static constexpr int cache_line = per_cache_line<Complex<Real>>;

  explicit FftwTiles(const PassShape& shape)
      : Tiles(shape, std::min(most_fftw_lines, shape.used_columns),
              Index{ceil_div(shape.length, cache_line) + 1} * cache_line, 1) {}

  /// The elements of a buffer.
  Index size() const { return (*this)[0].count * (*this)[0].distance; }
};

/// FFTW's plans for a tile: one for a full tile, and one for the last tile of a row, which may be
/// narrower.
template <class Real>
class TilePlan {
 public:
  TilePlan(const FftwTiles<Real>& tiles, Complex<Real>* in, Complex<Real>* out, int sign)
      : width_(tiles[0].count),
        whole_(plan(tiles[0], in, out, sign)),
        last_(plan(tiles.last_of_row(), in, out, sign)) {}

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
class FftwPass final : public InversePass, public ForwardPass {
 public:
  FftwPass(Backend& backend, const PassShape& shape, int sign)
      : shape_(shape),
        in_(backend, tiles_.size()),
        out_(backend, tiles_.size()),
        plan_(tiles_, in_[0], out_[0], sign) {}

  void run(const Load& load, void* dense) override { transform(load, array_at(dense)); }
  void run(void* dense, const Store& store) override { transform(array_at(dense), store); }

 private:
  DenseArray<Real> array_at(void* data) const {
    return {shape_, static_cast<Complex<Real>*>(data)};
  }

  template <class Source, class Destination>
  void transform(const Source& source, const Destination& destination) const {
    share_out(tiles_.count(), [&](int worker, Index first, Index end) {
      for (Index t = first; t < end; ++t) {
        source.gather(tiles_[t], in_[worker]);
        plan_.run(tiles_[t], in_[worker], out_[worker]);
        destination.scatter(tiles_[t], out_[worker]);
      }
    });
  }

  PassShape shape_;
  FftwTiles<Real> tiles_{shape_};
  Scratch<Complex<Real>> in_, out_;
  TilePlan<Real> plan_;
};

/// The spectral update, one tile at a time. All fields of a tile stay in cache from the forward
/// transforms to the inverse ones.
template <class Real>
class FftwSpectralUpdate final : public SpectralUpdate {
 public:
  FftwSpectralUpdate(Backend& backend, const PassShape& shape, const ModeKernel& sample)
      : shape_(shape),
        in_(backend, tiles_.size()),
        out_(backend, tiles_.size()),
        modes_(backend, stride_ * std::max(sample.n_products(), sample.n_inputs())),
        forward_(tiles_, in_[0], out_[0], FFTW_FORWARD),
        inverse_(tiles_, in_[0], out_[0], FFTW_BACKWARD) {
    for (int i = 0; i < shape.length; ++i) mz_.push_back(mode_number(i, shape.length));
  }

  void run(const ModeKernel& kernel, DenseFields dense, double* sums) override {
    const Fields<Real> fields{static_cast<Complex<Real>*>(dense.data), dense.stride};
    sums_.start(tiles_.count(), kernel.n_sums());
    share_out(tiles_.count(), [&](int worker, Index first, Index end) {
      for (Index t = first; t < end; ++t) {
        update_tile(tiles_[t], kernel, fields, worker, sums_.of(t));
      }
    });
    sums_.finish(sums);
  }

 private:
  void update_tile(Tile tile, const ModeKernel& kernel, Fields<Real> dense, int worker,
                   double* sums) const {
    const Arrays<Real> modes{modes_[worker], stride_};
    for (int field = 0; field < kernel.n_products(); ++field) {
      DenseArray<Real>{shape_, dense[field]}.gather(tile, in_[worker]);
      forward_.run(tile, in_[worker], out_[worker]);
      for_each_mode(tile, out_[worker], modes[field], [](Complex<Real> value, Real& re, Real& im) {
        re = value.re;
        im = value.im;
      });
    }
    kernel.visit({modes.data, stride_, width_, tile.first, {0, tile.count}, mz_}, sums);
    for (int field = 0; field < kernel.n_inputs(); ++field) {
      for_each_mode(tile, in_[worker], modes[field],
                    [](Complex<Real>& value, Real re, Real im) { value = {re, im}; });
      inverse_.run(tile, in_[worker], out_[worker]);
      DenseArray<Real>{shape_, dense[field]}.scatter(tile, out_[worker]);
    }
  }

  /// Visits each element of FFTW's lines together with its two parts in a ModesInCache.
  template <class Visit>
  void for_each_mode(Tile tile, Complex<Real>* lines, Real* modes, const Visit& visit) const {
    for (int i = 0; i < tile.length; ++i, modes += 2 * width_) {
      for (int l = 0; l < tile.count; ++l) {
        visit(lines[l * tile.distance + i], modes[l], modes[width_ + l]);
      }
    }
  }

  PassShape shape_;
  FftwTiles<Real> tiles_{shape_};
  int width_ = tiles_[0].count;
  Index stride_ = Index{2} * width_ * shape_.length;
  Scratch<Complex<Real>> in_, out_;
  Scratch<Real> modes_;
  TilePlan<Real> forward_, inverse_;
  std::vector<int> mz_;
  SumsByTile sums_;
};

}  // namespace whorl::host
