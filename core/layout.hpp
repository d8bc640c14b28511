// Layout says which grid points and modes one rank holds. The types here are plain aggregates of
// `int`, so that the GPU back end can hand a whole layout to the compiler as a constant.
#pragma once

#include "core/portable.hpp"

namespace whorl {

struct Range {
  int first, count;

  constexpr int end() const { return first + count; }
  constexpr bool contains(int i) const { return first <= i && i < end(); }
};

/// Returns the intersection of two ranges, which may be empty.
constexpr Range overlap(Range a, Range b) {
  const int first = greater(a.first, b.first);
  return {first, greater(lesser(a.end(), b.end()) - first, 0)};
}

/// A division of items into consecutive, nearly equal parts. Each part has `base` items, and the
/// first `extra` parts have one more.
struct Split {
  int parts, base, extra;

  static constexpr Split of(int items, int parts) { return {parts, items / parts, items % parts}; }

  constexpr Range range(int part) const {
    return {part * base + lesser(part, extra), part < extra ? base + 1 : base};
  }
  constexpr int largest() const { return range(0).count; }
  constexpr int owner(int item) const {
    if (parts == 1) return 0;
    return item < extra * (base + 1) ? item / (base + 1) : (item - extra) / base;
  }
};

/// The mode numbers m with |m| in a range, stored in FFT order: the positive ones ascending, then
/// the negative ones ascending. Zero is stored once.
struct Band {
  Range magnitudes;

  constexpr int size() const { return 2 * magnitudes.count - (magnitudes.first == 0 ? 1 : 0); }
  /// Returns how many mode numbers have a smaller |m| than any in this band.
  constexpr int below() const { return magnitudes.first == 0 ? 0 : 2 * magnitudes.first - 1; }
  constexpr bool contains(int m) const { return magnitudes.contains(magnitude(m)); }
  constexpr int index(int m) const {
    return m >= 0 ? m - magnitudes.first : magnitudes.count + magnitudes.end() - 1 + m;
  }
  constexpr int mode(int index) const {
    return index < magnitudes.count ? magnitudes.first + index
                                    : index - magnitudes.count - magnitudes.end() + 1;
  }
};

/// Returns the signed mode number of element `i` of a complex transform of length `n`.
constexpr int mode_number(int i, int n) { return 2 * i <= n ? i : i - n; }

/// Returns how many Fourier modes a stored mode represents. A real field's modes with mx < 0 are
/// not stored, because each is the complex conjugate of the mode at -m.
constexpr int multiplicity(Vec3<int> m) { return m[0] > 0 ? 2 : 1; }

/// One rank's share of the box, on a p x q grid of ranks.
///
/// In real space p splits z and q splits y. In spectral space p splits |my| and q splits mx, and a
/// field is stored as [plane: mz][row: my][column: mx], with rows `pitch` apart. A rank owns both
/// signs of its my, so it holds the conjugate partner of each of its modes with mx = 0.
struct Layout {
  Vec3<int> n;    ///< grid points of the whole box
  Vec3<int> cut;  ///< the largest retained |m| on each axis

  Split z_split, my_split;  ///< among the p ranks
  Split y_split, mx_split;  ///< among the q ranks

  Range z, y;  ///< this rank's points
  Range mx;    ///< this rank's modes
  Band my, mz;

  int pitch;         ///< elements from one row to the next, the same on all ranks
  int chunk_planes;  ///< z planes that pass through real space together
  int batch_planes;  ///< z planes in one transpose among the p ranks; whole chunks

  constexpr Index mode_index(int column, int row, int plane) const {
    return (static_cast<Index>(plane) * my.size() + row) * pitch + column;
  }
  /// `m` must be one of this rank's modes.
  constexpr Index mode_index(Vec3<int> m) const {
    return mode_index(m[0] - mx.first, my.index(m[1]), mz.index(m[2]));
  }
  constexpr Index plane_size() const { return static_cast<Index>(my.size()) * pitch; }
  constexpr Index field_size() const { return plane_size() * mz.size(); }

  /// Returns the number of columns that the transforms read and write. It is rounded up, because
  /// accessing part of a 64-byte block of memory is slower than accessing all of it.
  constexpr int used_columns() const { return lesser(ceil_div(mx.count, 4) * 4, pitch); }

  /// These return this rank's two coordinates in the p x q grid of ranks.
  constexpr int among_p() const { return my_split.owner(my.magnitudes.first); }
  constexpr int among_q() const { return mx_split.owner(mx.first); }

  /// Returns the number of chunks, which is the same on all ranks. The last may be empty on some.
  constexpr int chunks() const { return ceil_div(z_split.largest(), chunk_planes); }
  constexpr int batches() const { return ceil_div(z_split.largest(), batch_planes); }
  constexpr Range planes(int chunk) const {
    return overlap({z.first + chunk * chunk_planes, chunk_planes}, z);
  }

  /// Returns the number of rows along x in one chunk.
  constexpr int chunk_rows() const { return y.count * chunk_planes; }
};

}  // namespace whorl
