// Defines the CPU's transforms along y and z, and the spectral update between two along z. The
// lanes of a tile are neighbouring columns. While a thread works on the blocks of one tile, it
// prefetches the next, so that memory and arithmetic are busy at the same time.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "solver/host/scratch.hpp"
#include "solver/host/simd/line_access.hpp"
#include "solver/kernels/fused/small_dft.hpp"

namespace whorl::host::simd {

/// The elements of a line in the order in which they enter a transform with the exponent's `sign`.
inline std::vector<int> input_order(int length, int sign) {
  std::vector<int> order(length);
  std::iota(order.begin(), order.end(), 0);
  if (sign == fused::forward) std::reverse(order.begin() + 1, order.end());
  return order;
}

/// What one thread needs to transform tiles along y or z.
template <class Real>
struct Worker {
  const Fft<Real>* fft;
  LineAccess<Real> in, out;
  Buffer<Real> tiles;

  /// `output_order` lists the element that each position is written to.
  static std::vector<Worker> for_each_thread(Backend& backend, const PassShape& shape,
                                             const Fft<Real>& fft, int sign,
                                             const std::vector<int>& output_order, int fields) {
    std::vector<Worker> workers;
    workers.reserve(thread_count());
    for (int i = 0; i < thread_count(); ++i) {
      workers.push_back({&fft,
                         {backend, shape, fft.lanes(), input_order(shape.length, sign)},
                         {backend, shape, fft.lanes(), output_order},
                         {backend, fields * fft.tile_size()}});
    }
    return workers;
  }
  static std::vector<Worker> for_pass(Backend& backend, const PassShape& shape,
                                      const Fft<Real>& fft, int sign) {
    return for_each_thread(backend, shape, fft, sign, fft.order_at_bottom(), 1);
  }

  Worker& ready() {
    in.forget();
    out.forget();
    return *this;
  }

  template <class Source, class Destination>
  void transform(const Source& source, const Destination& destination, Tile tile) {
    const StridedLines<Real> from = in.read(source, tile);
    fft->enter(from, tiles.data());
    out.write(destination, tile, [&](StridedLines<Real> to) {
      const Upcoming next_in = in.after(from);
      const Upcoming next_out = out.after(to);
      for (int block = 0; block < fft->blocks(); ++block) {
        const int position = block * fft->block_length();
        fft->descend(fft->block(tiles.data(), block), to.from(position), next_in.from(position),
                     next_out.from(position));
      }
    });
  }
};

template <class Real>
class Pass final : public InversePass, public ForwardPass {
 public:
  Pass(Backend& backend, const PassShape& shape, int sign)
      : shape_(shape), workers_(Worker<Real>::for_pass(backend, shape, fft_, sign)) {}

  void run(const Load& load, void* dense) override { transform(load, array_at(dense)); }
  void run(void* dense, const Store& store) override { transform(array_at(dense), store); }

 private:
  DenseArray<Real> array_at(void* data) const {
    return {shape_, static_cast<Complex<Real>*>(data)};
  }

  template <class Source, class Destination>
  void transform(const Source& source, const Destination& destination) {
    share_out(tiles_.count(), [&](int number, Index first, Index end) {
      Worker<Real>& worker = workers_[number].ready();
      for (Index t = first; t < end; ++t) worker.transform(source, destination, tiles_[t]);
    });
  }

  PassShape shape_;
  Fft<Real> fft_{shape_.length};
  Tiles tiles_{shape_, fft_.lanes(), 1, fft_.lanes()};
  std::vector<Worker<Real>> workers_;
};

/// The forward z transforms, the update and the inverse z transforms. Each block of the lines goes
/// down, is updated and comes back up before the next one starts. A tile runs on from the end of
/// one row into the next, so that all its lanes are in use.
template <class Real>
class Update final : public SpectralUpdate {
 public:
  Update(Backend& backend, const PassShape& shape, const ModeKernel& sample)
      : columns_(shape.columns),
        shape_(as_one_row(shape)),
        workers_(Worker<Real>::for_each_thread(backend, shape_, fft_, fused::forward,
                                               input_order(shape.length, fused::inverse),
                                               std::max(sample.n_products(), sample.n_inputs()))) {
    for (int& index : mz_) index = mode_number(index, shape.length);
  }

  void run(const ModeKernel& kernel, DenseFields dense, double* sums) override {
    const Fields<Real> fields{static_cast<Complex<Real>*>(dense.data), dense.stride};
    sums_.start(tiles_.count(), kernel.n_sums());
    share_out(tiles_.count(), [&](int number, Index first, Index end) {
      Worker<Real>& worker = workers_[number].ready();
      std::vector<StridedLines<Real>> products(kernel.n_products());
      for (Index t = first; t < end; ++t) update_tile(t, kernel, fields, worker, products);
    });
    sums_.finish(sums);
  }

 private:
  static PassShape as_one_row(const PassShape& shape) {
    return {shape.precision, shape.length, shape.columns * shape.rows, 1, 1, shape.cut};
  }

  void update_tile(Index number, const ModeKernel& kernel, Fields<Real> dense, Worker<Real>& worker,
                   std::vector<StridedLines<Real>>& products) {
    const Tile tile = tiles_[number];
    const Arrays<Real> values{worker.tiles.data(), fft_.tile_size()};
    for (int field = 0; field < kernel.n_products(); ++field) {
      products[field] = worker.in.read(DenseArray<Real>{shape_, dense[field]}, tile);
      fft_.enter(products[field], values[field]);
    }

    for (int block = 0; block < fft_.blocks(); ++block) {
      const Arrays<Real> modes{fft_.block(values.data, block), values.stride};
      for (int field = 0; field < kernel.n_products(); ++field) {
        fft_.descend(modes[field], modes[field],
                     worker.in.after(products[field]).from(positions_of(block).first));
      }
      for (int lane = 0; lane < tile.count;) {
        const ModesInCache of_one_row = in_cache(modes, tile, lane, block);
        kernel.visit(of_one_row, sums_.of(number));
        lane = of_one_row.lanes.end();
      }
      for (int field = 0; field < kernel.n_inputs(); ++field) fft_.ascend(modes[field]);
    }

    for (int field = 0; field < kernel.n_inputs(); ++field) {
      worker.out.write(DenseArray<Real>{shape_, dense[field]}, tile,
                       [&](StridedLines<Real> out) { fft_.leave(values[field], out); });
    }
  }

  Range positions_of(int block) const { return {block * fft_.block_length(), fft_.block_length()}; }
  std::span<const int> mz_of(int block) const {
    return std::span(mz_).subspan(positions_of(block).first, fft_.block_length());
  }

  /// Returns the modes of a block in the lanes from `lane` to the end of its row, or of the tile.
  ModesInCache in_cache(Arrays<Real> modes, Tile tile, int lane, int block) const {
    const int first = tile.first.column + lane;
    const Line line{first % columns_ - lane, 0, first / columns_};
    const Range lanes = overlap({lane, columns_ - first % columns_}, {0, tile.count});
    ModesInCache all{modes.data, modes.stride, fft_.lanes(), line, lanes, mz_of(block)};
    const int ahead = block + 1 < fft_.blocks() ? 0 : fft_.lanes();
    if (first + ahead + lanes.count <= shape_.columns) {
      all.next_line = {line.column + ahead, 0, line.row};
      all.next_mz = mz_of((block + 1) % fft_.blocks());
    }
    return all;
  }

  int columns_;  ///< of each of the rows that `shape_` joins
  PassShape shape_;
  Fft<Real> fft_{shape_.length};
  Tiles tiles_{shape_, fft_.lanes(), 1, fft_.lanes()};
  std::vector<int> mz_ = fft_.order_at_bottom();  ///< the mode number at each position
  std::vector<Worker<Real>> workers_;
  SumsByTile sums_;
};

}  // namespace whorl::host::simd
