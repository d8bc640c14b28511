// Counts the modes that a rank stores. It only does arithmetic, so it serves estimates for grids
// that are too large to allocate as well as the solver itself.
//
// A line is the modes with one (mx, my) and every mz, which one transform along z works on. Between
// the z and y transforms a field is stored as [z][line], and that is also what the ranks send to
// one another. A box of modes has `pitch` lines for each my. A ragged layout has only the lines
// that pass through the sphere, which cover a disc:
//
//     my = 0   o o o o o o o . |        o   a line that has retained modes
//     my = 1   o o o o o o o . |        .   padding, which aligns the next row in memory
//     my = 2   o o o o o o . . |
//     my = 3   o o o o |                The rows follow one another without gaps.
//
// In a ragged spectral field, each `line_group` consecutive lines are stored together as
// [mz][line], for as many mz as the longest of them has. The elements that are not retained hold
// zeros.
#pragma once

#include <vector>

#include "core/grid.hpp"
#include "core/layout.hpp"

namespace whorl {

class StoredModes {
 public:
  StoredModes(const Grid& grid, const Layout& layout);

  const Layout& layout() const { return layout_; }

  /// The lines of one my in this rank's columns, with their padding.
  int row_length(int my) const;

  /// The lines of the rank that is number `part` among the p ranks, and those of all before it. The
  /// p ranks share the same columns. Each has some lines, even if they are all padding.
  Index lines(int part) const { return lines_before(part + 1) - lines_before(part); }
  Index lines_before(int part) const;
  Index lines() const { return lines(layout_.among_p()); }
  Index lines_of_all() const { return lines_before(layout_.my_split.parts); }

  /// The largest retained |mz| of a line, or -1 if the line is padding.
  int reach(int column, int my) const;

  /// The elements of one spectral field. For a ragged layout beyond about 1024^3 points this is
  /// an estimate from a sample of its lines, which is off by less than about 1%.
  double field_size() const;

 private:
  RetainedModes retained_;
  Layout layout_;
  std::vector<Index> lines_before_;  ///< only if the layout is ragged
};

}  // namespace whorl
