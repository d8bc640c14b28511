// Fields travel between the solver and the outside a block at a time, so that nothing needs a
// second copy of one.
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

/// Grid points, as a range along each of x, y and z.
using Window = Vec3<Range>;

/// Takes one component of a real field in a window, as [z][y][x], in a precision that it has been
/// told.
using PointSink = std::function<void(const std::string& component, const Window& window,
                                     std::span<const std::byte> values)>;

/// Some of a rank's modes of one component, as [plane][row][column] without padding: whole planes,
/// or some rows of one. Single precision passes through double and back unchanged.
struct ModeBlock {
  const Layout& layout;
  Range planes, rows;
  std::span<Complex<double>> values;

  /// The rank's part of `piece`, which may be nothing, held at the start of `room`.
  static ModeBlock of(const Layout& layout, Piece piece, std::vector<Complex<double>>& room) {
    piece.rows = overlap(piece.rows, {0, layout.my.size()});
    const std::size_t size = piece.row_count() * layout.mx.count;
    room.resize(std::max(room.size(), size));
    return {layout, piece.planes, piece.rows, std::span(room).first(size)};
  }
  /// The row of one of the rank's modes.
  static ModeBlock around(const Layout& layout, Vec3<int> m, std::vector<Complex<double>>& room) {
    return of(layout, {{layout.mz.index(m[2]), 1}, {layout.my.index(m[1]), 1}}, room);
  }
  /// The same modes, held elsewhere.
  ModeBlock same_modes_in(std::vector<Complex<double>>& room) const {
    return of(layout, {planes, rows}, room);
  }

  /// `m` must be one of the rank's modes.
  bool holds(Vec3<int> m) const {
    return planes.contains(layout.mz.index(m[2])) && rows.contains(layout.my.index(m[1]));
  }
  /// `m` must be one of its modes.
  Complex<double>& at(Vec3<int> m) const {
    const Index row = Index{layout.mz.index(m[2]) - planes.first} * rows.count +
                      layout.my.index(m[1]) - rows.first;
    return values[row * layout.mx.count + m[0] - layout.mx.first];
  }

  /// Calls `visit(m, values)` on every row, in storage order, with its first mode.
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

/// Pieces that cover the largest share of a component, and so are the same on all ranks.
inline Pieces pieces_of(const Layout& layout, std::size_t most_bytes = piece_bytes()) {
  const int rows = std::min(2 * layout.my_split.largest(), 2 * layout.cut[1] + 1);
  const int columns = std::min(layout.mx_split.largest(), layout.cut[0] + 1);
  return {{{0, layout.mz.size()}, {0, rows}}, columns * sizeof(Complex<double>), most_bytes};
}

/// Calls `visit` on blank blocks that cover a component. All ranks get as many, so `visit` may be
/// collective.
inline void for_each_block(const Layout& layout,
                           const std::function<void(const ModeBlock&)>& visit) {
  const Pieces pieces = pieces_of(layout);
  std::vector<Complex<double>> room;
  for (Index i = 0; i < pieces.size(); ++i) visit(ModeBlock::of(layout, pieces[i], room));
}

/// Spectral fields, wherever they live. Components are numbered across fields: ux, uy, uz, ...
class ModeStore {
 public:
  virtual ~ModeStore() = default;

  virtual const Layout& layout() const = 0;
  virtual void get(int component, const ModeBlock& block) const = 0;
  /// Modes that the grid does not retain are stored as zero.
  virtual void set(int component, const ModeBlock& block) = 0;
};

}  // namespace whorl
