// Divides the lines of the CPU's transforms into tiles, which are the units of work of its threads.
#pragma once

#include <algorithm>
#include <vector>

#include "solver/backend/backend.hpp"
#include "solver/host/parallel.hpp"

namespace whorl::host {

/// The lines of a pass along y or z, in tiles of up to `width` neighbouring columns. Tiles are
/// numbered row by row, so that in a y transform each thread gets whole planes.
class Tiles {
 public:
  /// A tile's buffer is laid out as Tile says of `distance` and `step`.
  Tiles(const PassShape& shape, int width, Index distance, Index step)
      : shape_(shape), width_(width), distance_(distance), step_(step) {}

  Index count() const { return Index{across_} * shape_.fields * shape_.rows; }
  Tile operator[](Index t) const {
    return starting_at({static_cast<int>(t % across_) * width_,
                        static_cast<int>(t / across_ % shape_.fields),
                        static_cast<int>(t / across_ / shape_.fields)});
  }
  Tile starting_at(Line line) const {
    return {line, std::min(width_, shape_.used_columns - line.column), shape_.length, distance_,
            step_};
  }
  Tile last_of_row() const { return (*this)[across_ - 1]; }

 private:
  PassShape shape_;
  int width_;
  Index distance_, step_;
  int across_ = ceil_div(shape_.used_columns, width_);
};

/// The dense array of a pass, with the methods of a Load and a Store.
template <class Real>
struct DenseArray {
  PassShape shape;
  Complex<Real>* data;
  int first_row = 0;             ///< the row of the lines at the start of `data`
  Index stride = shape.lines();  ///< from one element of a line to the next

  Run<Complex<Real>> find(Line line, int i, int count) const {
    const Index row = Index{line.row - first_row} * shape.fields + line.field;
    return {data + i * stride + row * shape.columns + line.column, count};
  }
  void prefetch(Line line, int i, int count) const { prefetch_lines(find(line, i, count)); }

  void gather(Tile tile, Complex<Real>* buffer) const { tile.gather(*this, buffer); }
  void scatter(Tile tile, const Complex<Real>* buffer) const { tile.scatter(buffer, *this); }
};

/// Keeps the sums of each tile apart, and adds them up in order. The totals then do not depend on
/// which thread had which tile.
class SumsByTile {
 public:
  void start(Index tiles, int n_sums) {
    n_sums_ = n_sums;
    sums_.assign(tiles * n_sums, 0);
  }
  double* of(Index tile) { return sums_.data() + tile * n_sums_; }
  void finish(double* totals) const {
    std::fill_n(totals, n_sums_, 0);
    for (Index i = 0; i < std::ssize(sums_); i += n_sums_) {
      for (int j = 0; j < n_sums_; ++j) totals[j] += sums_[i + j];
    }
  }

 private:
  int n_sums_ = 0;
  std::vector<double> sums_;
};

/// Pairs up the rows of a real-space product, so that two share one complex transform. A row's
/// partner is its neighbour in the same plane, so the round-off does not depend on how many planes
/// a chunk has. If their number is odd, the last row is its own partner. The pairs are numbered
/// plane by plane.
class RowPairs {
 public:
  RowPairs(int planes, int per_plane) : planes_(planes), per_plane_(per_plane) {}
  explicit RowPairs(const ProductRows& product)
      : RowPairs(product.planes, product.rows / product.planes) {}

  int count() const { return planes_ * ceil_div(per_plane_, 2); }
  Array<int, 2> operator[](int pair) const {
    const int plane = pair / ceil_div(per_plane_, 2);
    const int y = 2 * (pair % ceil_div(per_plane_, 2));
    return {y * planes_ + plane, std::min(y + 1, per_plane_ - 1) * planes_ + plane};
  }

  /// Returns a row of a tile that has one pair in each of its `lanes`. The first half of its rows
  /// are the a of each lane, and the second half the b. Lanes beyond the last pair repeat that
  /// pair.
  int row_of_tile(int tile, int lanes, int row) const {
    return (*this)[std::min(tile * lanes + row % lanes, count() - 1)][row / lanes];
  }

 private:
  int planes_, per_plane_;
};

}  // namespace whorl::host
