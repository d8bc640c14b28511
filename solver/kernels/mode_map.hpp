// Says where each Fourier mode of a rank is stored, and which mode each cell of a loop stands for.
// This is the only file in which kernels tell a ragged layout from a box of modes, apart from the
// map of the y transforms. core/stored_modes.hpp describes the ragged layout.
#pragma once

#include "physics/mode.hpp"
#include "solver/kernels/branchless.hpp"
#include "solver/kernels/neighbours.hpp"

namespace whorl {

/// Returns the mode with the numbers m, in a box that leans over by `strain`.
template <class Number>
constexpr Mode<Number> make_mode(Vec3<int> m, const Vec3<double>& k_unit, double strain = 0) {
  Vec3<Wide<Number>> k{counting_from<Number>(m[0]) * k_unit[0], m[1] * k_unit[1], m[2] * k_unit[2]};
  if (strain != 0) k[2] = k[2] - strain * k[0];
  return {convert<Number>(k), dot(k, k)};
}

/// One line along z of a ragged layout.
struct alignas(16) RaggedLine {
  Index origin;  ///< the place of its mode mz = 0 in a spectral field
  Index mx : 21, my : 21;
  Index reach : 21;  ///< its largest retained |mz|, or -1 if it is padding
};

/// The lines of a ragged layout that have one my, and this rank's mx. Any of the p ranks may own
/// them.
struct alignas(16) RaggedRow {
  int first, length;       ///< among the lines of their owner
  int owners_lines;        ///< all the lines of their owner
  int lines_before_owner;  ///< all the lines of the ranks before their owner
};

/// Every kernel over modes derives from this.
///
/// In a box, a cell's column is its local mx, its row its local my, and its plane its mz. In a
/// ragged layout the column is the number of a line, and there is one row. The Line of a z
/// transform has the column and the row of its cells.
struct ModeMap {
  Layout layout;
  Vec3<double> k_unit;
  /// The tables of a ragged layout. `rows` is indexed by my, which may be negative.
  const RaggedLine* lines = nullptr;
  const RaggedRow* rows = nullptr;
  double strain = 0;  ///< of a sheared box, at the time of the fields that the kernel reads

  bool retains(Cell cell) const {
    if (layout.is_ragged()) return has(line_of(cell), layout.mz.mode(cell.plane));
    return cell.column < layout.mx.count;
  }

  /// The place of a retained mode in a spectral field.
  Index index(Cell cell) const {
    if (layout.is_ragged()) return index(line_of(cell), layout.mz.mode(cell.plane));
    return layout.mode_index(cell.column, cell.row, cell.plane);
  }

  Vec3<int> numbers(Cell cell) const { return numbers(line_of(cell), layout.mz.mode(cell.plane)); }

  /// Returns a mode with its wavevector in the laboratory's frame. In a sheared box that may be
  /// asked for another time, by which the strain has grown by `further`.
  template <class Number>
  Mode<Number> mode(Cell cell, double further = 0) const {
    return mode_at<Number>(numbers(cell), further);
  }
  template <class Number>
  Mode<Number> mode_at(Vec3<int> m, double further = 0) const {
    return make_mode<Number>(m, k_unit, layout.is_sheared ? strain + further : 0);
  }

  /// Returns a mode's weight in a sum over all modes. It is 2 for mx > 0, because the conjugate
  /// mode is not stored, and 1 for mx = 0.
  template <class Number = double>
  Wide<Number> weight(Cell cell) const {
    const int mx = numbers(cell)[0];
    if constexpr (HasLanes<Number>) {
      if (mx == 0) return 2 - Wide<Number>{1}.first(1);
    }
    return mx > 0 ? 2 : 1;
  }

  /// Whether `count` cells in neighbouring columns have the same my and consecutive mx, and are
  /// neighbours in memory.
  bool are_in_one_row(Cell first, int count) const {
    if (!layout.is_ragged()) return true;
    return first.column % layout.line_group + count <= layout.line_group &&
           lines[first.column].my == lines[first.column + count - 1].my;
  }

  /// How many of `count` such cells are retained, if the first is.
  int retained_from(Cell first, int count) const {
    if (!layout.is_ragged()) return lesser(count, layout.mx.count - first.column);
    while (!retains({first.column + count - 1, first.row, first.plane})) --count;
    return count;
  }

  /// Splits the retained cells among the `count` from `first` on into runs of up to `longest` such
  /// cells, and calls `visit(cell, length)` with the first cell of each run.
  template <class Visit>
  void for_each_run(Cell first, int count, int longest, const Visit& visit) const {
    for (const int end = first.column + count; first.column < end;) {
      const int length = run_from(first, lesser(end - first.column, longest));
      if (length > 0) visit(first, length);
      first.column += greater(length, 1);
    }
  }

  /// These three are for the z transforms. In a box, a line that is padding also has its modes,
  /// which hold zeros.
  bool has(Line line, int mz) const {
    if (layout.is_ragged()) return magnitude(mz) <= look_up(lines + line.column).reach;
    return layout.mz.contains(mz);
  }
  Index index(Line line, int mz) const {
    if (layout.is_ragged()) {
      return look_up(lines + line.column).origin + Index{mz} * layout.line_group;
    }
    return layout.mode_index(line.column, line.row, layout.mz.index(mz));
  }
  Vec3<int> numbers(Line line, int mz) const {
    if (!layout.is_ragged()) return {layout.mx.first + line.column, layout.my.mode(line.row), mz};
    const RaggedLine& entry = look_up(lines + line.column);
    return {static_cast<int>(entry.mx), static_cast<int>(entry.my), mz};
  }

  /// These two find a mode by its numbers, which must be among this rank's mx, my and mz. For
  /// `index_of` the mode must also be retained. Only these may be called on a map whose layout is
  /// no constant, such as that of a force, because they do not begin with `look_up`.
  bool retains_mode(Vec3<int> m) const {
    if (!layout.is_ragged()) return true;
    return m[0] - layout.mx.first < rows[m[1]].length && has(line_through(m), m[2]);
  }
  Index index_of(Vec3<int> m) const {
    return layout.is_ragged() ? index(line_through(m), m[2]) : layout.mode_index(m);
  }

 private:
  /// The length of the longest run that begins at `first`, up to `most`.
  int run_from(Cell first, int most) const {
    if (!retains(first)) return 0;
    int count = layout.is_ragged() ? lesser(most, layout.line_group) : most;
    while (!are_in_one_row(first, count)) --count;
    return retained_from(first, count);
  }

  static constexpr Line line_of(Cell cell) { return {cell.column, 0, cell.row}; }
  Line line_through(Vec3<int> m) const { return {rows[m[1]].first + m[0] - layout.mx.first, 0, 0}; }
};

}  // namespace whorl
