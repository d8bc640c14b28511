// Layout says which grid points and modes one rank holds. The types here are plain aggregates of
// `int`, so that the GPU back end can hand a whole layout to the compiler as a constant.
#pragma once

#include "core/portable.hpp"

namespace whorl {

inline constexpr int cache_line_bytes = 64;
template <class T>
inline constexpr int per_cache_line = cache_line_bytes / sizeof(T);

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

/// The mode numbers m with |m| = first, first + step, first + 2 step and so on. They are stored in
/// FFT order: the positive ones ascending, then the negative ones ascending. Zero is stored once.
struct Band {
  int first;
  int count;  ///< of the values of |m|
  int step = 1;

  static constexpr Band up_to(int cut) { return {0, cut + 1}; }

  constexpr int size() const { return greater(2 * count - (first == 0 ? 1 : 0), 0); }
  constexpr bool contains(int m) const {
    const int beyond = magnitude(m) - first;
    return beyond >= 0 && beyond < count * step && (step == 1 || beyond % step == 0);
  }
  constexpr int index(int m) const {
    const int place = step == 1 ? magnitude(m) - first : (magnitude(m) - first) / step;
    return m >= 0 ? place : 2 * count - 1 - place;
  }
  constexpr int mode(int index) const {
    return index < count ? first + index * step : -(first + (2 * count - 1 - index) * step);
  }

  /// Returns the part of the band whose |m| lie in a range. It may be empty.
  constexpr Band within(Range magnitudes) const {
    const auto places_below = [&](int limit) {
      return lesser(ceil_div(greater(limit - first, 0), step), count);
    };
    const int skipped = places_below(magnitudes.first);
    return {first + skipped * step, places_below(magnitudes.end()) - skipped, step};
  }
};

/// Returns the signed mode number of element `i` of a complex transform of length `n`.
constexpr int mode_number(int i, int n) { return 2 * i <= n ? i : i - n; }

/// Returns how many Fourier modes a stored mode represents. A real field's modes with mx < 0 are
/// not stored, because each is the complex conjugate of the mode at -m.
constexpr int multiplicity(Vec3<int> m) { return m[0] > 0 ? 2 : 1; }

/// One rank's share of the box, on a p x q grid of ranks.
///
/// In real space p splits z and q splits y. In spectral space p splits |my| and q splits mx. A rank
/// owns both signs of its my, so it holds the conjugate partner of each of its modes with mx = 0.
///
/// If the retained modes fill a box, a field is stored as [plane: mz][row: my][column: mx], with
/// rows `pitch` apart. If they fill a sphere, the layout is ragged: it stores only the modes
/// inside, as core/stored_modes.hpp describes. Rows get shorter as |my| grows, so they are then
/// dealt to the p ranks in turn, like cards, which gives each rank the same number of modes.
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
  int line_group;    ///< lines along z that a ragged layout interleaves; 0 if it is not ragged
  /// 1 if the wavevectors turn under a mean shear. It is here so that a GPU compiles no code for
  /// shear into the kernels of other runs.
  int is_sheared = 0;

  constexpr bool is_ragged() const { return line_group > 0; }

  /// Returns the my of the rank that is number `part` among the p ranks.
  constexpr Band my_of(int part) const {
    const Range range = my_split.range(part);
    return is_ragged() ? Band{part, range.count, my_split.parts} : Band{range.first, range.count};
  }
  constexpr int owner_of_my(int m) const {
    return is_ragged() ? magnitude(m) % my_split.parts : my_split.owner(magnitude(m));
  }
  /// Returns how many my belong to the ranks before number `part`.
  constexpr int rows_before(int part) const {
    return part == 0 ? 0 : 2 * my_split.range(part).first - 1;
  }

  /// These give the places and sizes in a layout that is not ragged.
  constexpr Index mode_index(int column, int row, int plane) const {
    return (static_cast<Index>(plane) * my.size() + row) * pitch + column;
  }
  constexpr Index mode_index(Vec3<int> m) const {
    return mode_index(m[0] - mx.first, my.index(m[1]), mz.index(m[2]));
  }
  constexpr Index plane_size() const { return static_cast<Index>(my.size()) * pitch; }
  constexpr Index field_size() const { return plane_size() * mz.size(); }

  /// Returns the number of columns that the transforms read and write. It is rounded up, because
  /// accessing part of a 64-byte block of memory is slower than accessing all of it.
  constexpr int used_columns() const { return lesser(ceil_div(mx.count, 4) * 4, pitch); }

  /// These return this rank's two coordinates in the p x q grid of ranks.
  constexpr int among_p() const { return owner_of_my(my.first); }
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
