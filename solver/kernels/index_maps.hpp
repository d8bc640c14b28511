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

#include "solver/kernels/branchless.hpp"
#include "solver/kernels/coordinates.hpp"

namespace whorl {

/// The load and store of the z transforms, which read and write a spectral field. A line's column
/// is its local mx, and its row is its local my. Only the store multiplies by `scale`.
template <class Real>
struct ZMap {
  Layout layout;
  Complex<Real>* field;
  Real scale;

  constexpr Index offset(Line line, int mz) const {
    return layout.mode_index(line.column, line.row, layout.mz.index(mz));
  }

  Complex<Real> load(Line line, int i) const {
    const int mz = mode_number(i, layout.n[2]);
    return load_if(layout.mz.contains(mz), [&] { return field + offset(line, mz); });
  }

  constexpr void store(Line line, int i, Complex<Real> value) const {
    const int mz = mode_number(i, layout.n[2]);
    if (layout.mz.contains(mz)) global(field)[offset(line, mz)] = scale * value;
  }

  void prefetch(Line line, int i, int lines) const {
    const int mz = mode_number(i, layout.n[2]);
    if (layout.mz.contains(mz)) prefetch_lines(field + offset(line, mz), lines);
  }
};

/// The load and store of the y transforms of one chunk. A line's column is its local mx, and its
/// row is its plane in the chunk. `first_plane` is the chunk's first plane, counted from this
/// rank's first.
template <class Real>
struct YMap {
  Layout layout;
  Fields<Real> own;  ///< this rank's modes: the z transforms' dense arrays, [z][my][column]
  int first_plane;
  Fields<Real> batch{};  ///< the other ranks' modes, as [rank among p][plane][its my][column]

  constexpr bool holds(Line line, int my) const {
    const bool chunks_are_full = layout.z.count % layout.chunk_planes == 0;
    return magnitude(my) <= layout.cut[1] &&
           (chunks_are_full || first_plane + line.row < layout.z.count);
  }

  /// The row index fits in an `unsigned`, because a Workspace refuses layouts with more rows.
  constexpr Complex<Real>* address(Line line, int my) const {
    const int owner = layout.my_split.owner(magnitude(my));
    const Band band{layout.my_split.range(owner)};
    const bool is_own = owner == layout.among_p();
    const unsigned before = is_own ? 0U : 1U * layout.batch_planes * band.below();
    const unsigned first =
        is_own ? layout.z.first + first_plane : first_plane % layout.batch_planes;
    const unsigned row = before + (first + line.row) * band.size() + band.index(my);
    return (is_own ? own[line.field] : batch[line.field]) + Index{row} * layout.pitch + line.column;
  }

  Complex<Real> load(Line line, int i) const {
    const int my = mode_number(i, layout.n[1]);
    return load_if(holds(line, my), [&] { return address(line, my); });
  }

  constexpr void store(Line line, int i, Complex<Real> value) const {
    const int my = mode_number(i, layout.n[1]);
    if (holds(line, my)) *global(address(line, my)) = value;
  }

  /// Returns an element's address, or null if it is not stored. This takes divisions, so a CPU
  /// calls it once for all the columns of a tile.
  constexpr Complex<Real>* find(Line line, int i) const {
    const int my = mode_number(i, layout.n[1]);
    return holds(line, my) ? address(line, my) : nullptr;
  }

  void prefetch(Line line, int i, int lines) const {
    if (const Complex<Real>* first = find(line, i)) prefetch_lines(first, lines);
  }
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
