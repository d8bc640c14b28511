// Defines the kernels that sort scattered points for an interpolation, and that add up what
// the ranks return.
#pragma once

#include "solver/kernels/items.hpp"
#include "solver/kernels/spline_kernels.hpp"

namespace whorl {

/// A division of a layer of planes into boxes, whose sides are powers of 2. They are numbered as
/// [y][x][z].
struct Tiles {
  Vec3<int> log_sides;
  Vec3<int> counts;  ///< along z this is a power of 2 too, after which the numbers repeat

  constexpr Index count() const { return Index{counts[0]} * counts[1] * counts[2]; }
  /// The tiles of a layer fill whole groups of keys.
  constexpr int groups() const {
    return ceil_div(static_cast<int>(count()), SortingPass::keys_per_group);
  }
  constexpr int of(Vec3<int> cell) const {
    const auto along = [&](int axis) { return cell[axis] >> log_sides[axis]; };
    return (along(1) * counts[0] + along(0)) * counts[2] + (along(2) & (counts[2] - 1));
  }
};

/// Sorts copies of the points by the ranks that hold the grid points around them.
struct SortByRank : SplineGrid {
  /// Each rank has a group of keys, so that fewer threads wait for one counter.
  static constexpr int keys_per_rank = SortingPass::keys_per_group;

  Split z_split, y_split;
  SortingPass pass;
  const Point* points;
  Point* sorted;
  Arrays<int> places;  ///< as [copy][point], and -1 for a copy that the point does not need
  int most_copies;

  void operator()(Index i) const {
    const Point cells = in_cells(points[i]);
    int copy = 0;
    for_each_part(cells, 2, z_split, [&](int p) {
      for_each_part(cells, 1, y_split, [&](int q) {
        int& place = places.at(copy++, i);
        const int rank = p * y_split.parts + q;
        pass.advance(place, rank * keys_per_rank + static_cast<int>(i % keys_per_rank));
        if (!pass.is_first) sorted[place] = points[i];
      });
    });
    for (; copy < most_copies; ++copy) places.at(copy, i) = -1;
  }
};

/// Lists the points by layers of planes, so that those which reach a chunk are consecutive. Within
/// a layer they are listed by tiles, so that neighbours find their coefficients in a cache. The
/// points themselves stay in their order, because a GPU scatters a number much faster than a point.
struct SortByTile : SplineGrid {
  const int* layers;  ///< by the first plane that a point reaches
  Tiles tiles;
  SortingPass pass;
  const Point* points;
  Point* cells;  ///< the first pass writes the points here, in units of cells
  int* places;
  int* order;  ///< the numbers of the points, as sorted

  void operator()(Index i) const {
    if (pass.is_first) cells[i] = in_cells(points[i]);
    Vec3<int> cell = convert<int>(cells[i]);
    cell[2] = first_reached(cells[i], 2);
    const int first_key = layers[cell[2]] * tiles.groups() * SortingPass::keys_per_group;
    int place = pass.is_first ? 0 : places[i];
    pass.advance(place, first_key + tiles.of(cell));
    if (pass.is_first) {
      places[i] = place;
    } else {
      order[place] = static_cast<int>(i);
    }
  }
};

/// Undoes the sort by rank, and adds up the values of each point's copies.
struct CollectCopies {
  Arrays<int> places;
  int most_copies;
  const Point* sorted;
  Point* values;

  void operator()(Index i) const {
    Point sum = sorted[places.at(0, i)];
    for (int copy = 1; copy < most_copies && places.at(copy, i) >= 0; ++copy) {
      sum = sum + sorted[places.at(copy, i)];
    }
    values[i] = sum;
  }
};

}  // namespace whorl
