// Defines the CPU's real-space product of a chunk, whose tiles of rows are shared among the
// threads.
#pragma once

#include <utility>

#include "solver/host/simd/tile_product.hpp"
#include "solver/host/tiles.hpp"

namespace whorl::host::simd {

template <class Real>
class Product final : public RealSpaceProduct {
 public:
  Product(Backend& backend, ProductRows product)
      : product_(std::move(product)),
        tile_(backend, product_),
        staged_(backend, is_staged_ ? Index{n_rows_} * tile_.row_length() : 0) {}

  void run(double* peak) override {
    const auto multiply = [&](int worker, int first, int end, double* own_peak) {
      for (int tile = first; tile < end; ++tile) {
        for (int field = 0; field < n_inputs_; ++field) load(tile, field, worker);
        typename TileProduct<Real>::Place place;
        for (int row = 0; row < n_rows_; ++row) place.rows.at(row) = row_of(tile, row);
        tile_.multiply(worker, place, own_peak, [] {});
        for (int field = 0; field < n_products_; ++field) store(tile, field, worker);
      }
    };
    share_out_with_peak(ceil_div(pairs_.count(), tile_.lanes()), peak, multiply);
  }
  void set_kernel(const PointKernel& kernel) override { tile_.set_kernel(kernel); }

 private:
  using Rows = typename TileProduct<Real>::Rows;

  void load(int tile, int field, int worker) const {
    const auto line = [&](int row) { return row_of(tile, row) * n_inputs_ + field; };
    const Rows rows = addresses(product_.load, worker, line);
    for (int row = 0; is_staged_ && row < n_rows_; ++row) {
      product_.load.gather(Tile::of_row(line(row), kept_), rows.at(row));
    }
    tile_.load(worker, field, rows);
  }

  void store(int tile, int field, int worker) const {
    const auto line = [&](int row) { return row_of(tile, row) * n_products_ + field; };
    const Rows rows = addresses(product_.store, worker, line);
    tile_.store(worker, field, rows);
    for (int row = n_rows_ - 1; is_staged_ && row >= 0; --row) {
      product_.store.scatter(Tile::of_row(line(row), kept_), rows.at(row));
    }
  }

  int row_of(int tile, int row) const { return pairs_.row_of_tile(tile, tile_.lanes(), row); }

  template <class LineOf>
  Rows addresses(const IndexMap& map, int worker, const LineOf& line) const {
    Rows rows{};
    for (int row = 0; row < n_rows_; ++row) {
      rows.at(row) = is_staged_ ? staged_[worker] + Index{row} * tile_.row_length()
                                : static_cast<Complex<Real>*>(map.find_row(line(row)).first);
    }
    return rows;
  }

  ProductRows product_;
  RowPairs pairs_{product_};
  int n_inputs_ = product_.map.n_inputs();
  int n_products_ = product_.map.n_products();
  int kept_ = product_.load.layout().value().cut[0] + 1;

  TileProduct<Real> tile_;
  int n_rows_ = 2 * tile_.lanes();
  /// Whether rows pass through a buffer, because they are stored in parts or with too little
  /// padding.
  bool is_staged_ = product_.load.find_row(0).count < tile_.row_length();
  Scratch<Complex<Real>> staged_;
};

}  // namespace whorl::host::simd
