// Defines the loads and stores of the transforms along z, y and x. On a GPU these functors become
// cuFFT callbacks (cuda/transform.hpp), or are called by the fused kernels.
//
// A load pads the retained modes with zeros to the full length, and a store truncates them again.
// Loads read the data where an MPI transpose delivers it, and stores write it where a transpose
// collects it, so nothing is ever packed or unpacked. What a rank would send to itself stays in
// place.
//
// The other side of each transform is a dense array, which needs no map: [i][row][field][column],
// with i along the line. A chunk is the few z planes that pass through real space together, and a
// batch is the whole chunks that are transposed together (transpose/transpose_plan.hpp).
#pragma once

#include "solver/kernels/mode_map.hpp"

namespace whorl {

/// The load and store of the z transforms, which read and write a spectral field. ModeMap says what
/// the coordinates of a line mean. Only the store multiplies by `scale`.
template <class Real>
struct ZMap : ModeMap {
  Complex<Real>* field;
  Real scale;

  Complex<Real> load(Line line, int i) const {
    const int mz = mode_number(i, layout.n[2]);
    return load_if(has(line, mz), [&] { return field + index(line, mz); });
  }

  void store(Line line, int i, Complex<Real> value) const {
    const int mz = mode_number(i, layout.n[2]);
    if (has(line, mz)) global(field)[index(line, mz)] = scale * value;
  }

  void prefetch(Line line, int i, int count) const {
    const int mz = mode_number(i, layout.n[2]);
    for (const int end = line.column + count; line.column < end;
         line.column += per_cache_line<Complex<Real>>) {
      if (has(line, mz)) prefetch_line(field + index(line, mz));
    }
  }
};

/// The load of the z transforms in a box of modes, where neighbouring lines are always neighbours
/// in memory. That lets a CPU read them as vectors.
template <class Real>
struct BoxLoad : ZMap<Real> {
  Run<Complex<Real>> find(Line line, int i, int count) const {
    const int mz = mode_number(i, this->layout.n[2]);
    if (!this->has(line, mz)) return {};
    return {this->field + this->index(line, mz), count};
  }
};

/// The load and store of the y transforms of one chunk. A line's column is its local mx, and its
/// row is its plane in the chunk. `first_plane` is the chunk's first plane, counted from this
/// rank's first.
template <class Real>
struct YMap {
  Layout layout;
  const RaggedRow* rows;  ///< as in ModeMap
  Fields<Real> own;       ///< this rank's modes: the z transforms' dense arrays, [z][line]
  int first_plane;
  Fields<Real> batch{};  ///< the other ranks' modes, as [rank among p][plane][its line]

  /// Whether the plane exists, and the box of modes has this my.
  bool has_row(Line line, int my) const {
    const bool chunks_are_full = layout.z.count % layout.chunk_planes == 0;
    return magnitude(my) <= layout.cut[1] &&
           (chunks_are_full || first_plane + line.row < layout.z.count);
  }
  bool holds(Line line, int my) const {
    if (!layout.is_ragged()) return has_row(line, my);
    const bool is_in_disc = line.column < look_up(rows + my).length;
    return has_row(line, my) && is_in_disc;
  }

  /// The row index fits in an `unsigned`, because a Workspace refuses layouts with more rows.
  Complex<Real>* address(Line line, int my) const {
    const int owner = layout.owner_of_my(my);
    const bool is_own = owner == layout.among_p();
    const unsigned first =
        is_own ? layout.z.first + first_plane : first_plane % layout.batch_planes;
    Complex<Real>* const planes = is_own ? own[line.field] : batch[line.field];
    if (layout.is_ragged()) {
      const RaggedRow& row = look_up(rows + my);
      const Index before = is_own ? 0 : Index{layout.batch_planes} * row.lines_before_owner;
      return planes + before + Index{first + line.row} * row.owners_lines +
             (row.first + line.column);
    }
    const Band band = layout.my_of(owner);
    const unsigned before = is_own ? 0U : 1U * layout.batch_planes * layout.rows_before(owner);
    const unsigned row = before + (first + line.row) * band.size() + band.index(my);
    return planes + Index{row} * layout.pitch + line.column;
  }

  Complex<Real> load(Line line, int i) const {
    const int my = mode_number(i, layout.n[1]);
    return load_if(holds(line, my), [&] { return address(line, my); });
  }

  void store(Line line, int i, Complex<Real> value) const {
    const int my = mode_number(i, layout.n[1]);
    if (holds(line, my)) *global(address(line, my)) = value;
  }

  /// Returns element i of `count` lines in neighbouring columns, or of as many as are stored. This
  /// takes divisions, so a CPU calls it once for all the columns of a tile.
  Run<Complex<Real>> find(Line line, int i, int count) const {
    const int my = mode_number(i, layout.n[1]);
    if (!holds(line, my)) return {};
    return {address(line, my),
            layout.is_ragged() ? lesser(count, rows[my].length - line.column) : count};
  }

  void prefetch(Line line, int i, int count) const { prefetch_lines(find(line, i, count)); }
};

/// The load and store of the x transforms of one chunk. A line's row is a flat index into
/// [local y][plane][field], and its elements are the mx.
template <class Real>
struct XMap {
  Layout layout;
  /// This rank's modes: the y transforms' dense array, from this rank's first y.
  Complex<Real>* own;
  Fields<Real> others{};  ///< the other ranks' modes, as [rank among q][row][its mx]

  constexpr Complex<Real>* address(Line line, int mx, int owner) const {
    const int column = mx - layout.mx_split.range(owner).first;
    return (owner == layout.among_q() ? own : others[owner]) + Index{line.row} * layout.pitch +
           column;
  }

  /// The mode mx = 0 of a real row is real. Its imaginary part, which is round-off, is dropped here
  /// because FFT libraries treat it differently.
  Complex<Real> load(Line line, int mx, int owner) const {
    const Complex<Real> value =
        load_if(mx <= layout.cut[0], [&] { return address(line, mx, owner); });
    return {value.re, mx == 0 ? 0 : value.im};
  }
  Complex<Real> load(Line line, int mx) const { return load(line, mx, layout.mx_split.owner(mx)); }

  /// Returns a whole row with its padding, or no elements if the q ranks each have a part of it.
  Run<Complex<Real>> find_row(int row) const {
    if (layout.mx_split.parts > 1) return {};
    return {address({0, 0, row}, 0, 0), layout.pitch};
  }

  /// The last mx that the store writes. Where possible it goes beyond the cut, and fills the rest
  /// of `layout.used_columns()` with zeros.
  static constexpr int last_stored(const Layout& layout) {
    const int filled = layout.used_columns() - 1;
    return layout.mx_split.parts == 1 && 2 * filled < layout.n[0] ? filled : layout.cut[0];
  }

  constexpr void store(Line line, int mx, Complex<Real> value, int owner) const {
    if (mx <= last_stored(layout)) {
      *global(address(line, mx, owner)) = mx <= layout.cut[0] ? value : Complex<Real>{};
    }
  }
  constexpr void store(Line line, int mx, Complex<Real> value) const {
    store(line, mx, value, layout.mx_split.owner(mx));
  }
};

/// A point kernel without inputs, whose one product is a given real field. It lets the pipeline
/// transform sampled values, which are held one chunk at a time as [plane][y][x].
template <class RealType>
struct Samples {
  using Real = RealType;
  static constexpr int n_inputs = 0, n_products = 1;

  Layout layout;
  const Real* values;

  constexpr Array<Real, 1> operator()(int row, int x, const Array<Real, 0>& /*inputs*/) const {
    const Index plane = row % layout.chunk_planes;
    return {values[(plane * layout.y.count + row / layout.chunk_planes) * layout.n[0] + x]};
  }
};

}  // namespace whorl
