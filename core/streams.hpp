// These types pass fields between the solver and files or formulas one block at a time, so that
// nothing needs a second copy of a whole field.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/layout.hpp"
#include "core/pieces.hpp"

namespace whorl {

/// Fills `values`, as [z][y][x], with a real field at the given global points and every x.
using PointSource = std::function<void(Range z, Range y, std::span<double> values)>;

/// A block of grid points, given as a range along each of x, y and z.
using Window = Vec3<Range>;

/// Receives one component of a real field in a window, as [z][y][x]. The caller and the sink must
/// agree beforehand on the precision of `values`.
using PointSink = std::function<void(const std::string& component, const Window& window,
                                     std::span<const std::byte> values)>;

/// Some of a rank's modes of one component, as [plane][row][column] without padding. A block is
/// either whole planes or some rows of one plane. The values are doubles, which hold
/// single-precision data exactly.
struct ModeBlock {
  const Layout& layout;
  Range planes, rows;
  std::span<Complex<double>> values;

  /// Returns the rank's part of `piece`, which may be empty. The values are stored at the start of
  /// `room`, which grows if necessary.
  static ModeBlock of(const Layout& layout, Piece piece, std::vector<Complex<double>>& room) {
    piece.rows = overlap(piece.rows, {0, layout.my.size()});
    const std::size_t size = piece.row_count() * layout.mx.count;
    room.resize(std::max(room.size(), size));
    return {layout, piece.planes, piece.rows, std::span(room).first(size)};
  }
  /// Returns the block of the single row that contains `m`, which must be one of the rank's modes.
  static ModeBlock around(const Layout& layout, Vec3<int> m, std::vector<Complex<double>>& room) {
    return of(layout, {{layout.mz.index(m[2]), 1}, {layout.my.index(m[1]), 1}}, room);
  }
  /// Returns a block of the same modes whose values are stored in `room`.
  ModeBlock same_modes_in(std::vector<Complex<double>>& room) const {
    return of(layout, {planes, rows}, room);
  }

  /// Returns whether the block contains `m`, which must be one of the rank's modes.
  bool holds(Vec3<int> m) const {
    return planes.contains(layout.mz.index(m[2])) && rows.contains(layout.my.index(m[1]));
  }
  /// Returns the coefficient of `m`, which must be in the block.
  Complex<double>& at(Vec3<int> m) const {
    const Index row = Index{layout.mz.index(m[2]) - planes.first} * rows.count +
                      layout.my.index(m[1]) - rows.first;
    return values[row * layout.mx.count + m[0] - layout.mx.first];
  }

  /// Calls `visit(m, values)` on every row, in storage order. `m` is the row's first mode.
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    std::span<Complex<double>> rest = values;
    for (int plane = planes.first; plane < planes.end() && !rest.empty(); ++plane) {
      for (int row = rows.first; row < rows.end(); ++row, rest = rest.subspan(layout.mx.count)) {
        visit(Vec3<int>{layout.mx.first, layout.my.mode(row), layout.mz.mode(plane)},
              rest.first(layout.mx.count));
      }
    }
  }

  /// Calls `visit(m, value)` on every mode, in storage order.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for_each_row([&](Vec3<int> m, std::span<Complex<double>> row) {
      for (Complex<double>& value : row) {  // NOLINT(misc-const-correctness): some visits write
        visit(m, value);
        ++m[0];
      }
    });
  }
};

/// Divides a component into pieces. They cover the largest share that any rank has, so they are the
/// same on all ranks.
inline Pieces pieces_of(const Layout& layout, std::size_t most_bytes = piece_bytes()) {
  const int rows = std::min(2 * layout.my_split.largest(), 2 * layout.cut[1] + 1);
  const int columns = std::min(layout.mx_split.largest(), layout.cut[0] + 1);
  return {{{0, layout.mz.size()}, {0, rows}}, columns * sizeof(Complex<double>), most_bytes};
}

/// Calls `visit` on blocks that together cover the rank's part of a component. The visitor fills in
/// their values. All ranks get the same number of blocks, so `visit` may be collective.
inline void for_each_block(const Layout& layout,
                           const std::function<void(const ModeBlock&)>& visit) {
  const Pieces pieces = pieces_of(layout);
  std::vector<Complex<double>> room;
  for (Index i = 0; i < pieces.size(); ++i) visit(ModeBlock::of(layout, pieces[i], room));
}

/// Gives access to spectral fields, whether they are in host or in GPU memory. Components are
/// numbered consecutively across the fields: ux, uy, uz, ...
class ModeStore {
 public:
  virtual ~ModeStore() = default;

  virtual const Layout& layout() const = 0;
  virtual void get(int component, const ModeBlock& block) const = 0;
  /// Modes that the grid does not retain are stored as zero.
  virtual void set(int component, const ModeBlock& block) = 0;
};

/// A dataset of doubles that has one row for each particle.
struct RowSource {
  std::string path;            ///< in the file
  std::vector<int> row_shape;  ///< {} for scalars, {3} for vectors and {3, 3} for tensors
  int count;                   ///< the rows of all ranks
  Range own;
  /// Fills `values` with some of this rank's rows, which are numbered as in the file.
  std::function<void(Range rows, std::span<double> values)> get;
};

}  // namespace whorl
