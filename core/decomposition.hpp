// This file decomposes a grid into slabs or pencils, one for each rank. It only does arithmetic:
// nothing here allocates or communicates.
#pragma once

#include "core/grid.hpp"
#include "core/layout.hpp"
#include "core/precision.hpp"

namespace whorl {

/// A p x q grid of ranks: slabs if q = 1, and otherwise pencils. Rank r sits at (r / q, r % q), so
/// the q ranks that transpose most often tend to share a node.
struct RankGrid {
  int p = 1, q = 1;

  int size() const { return p * q; }
};

/// Returns the largest p and q for which every rank has both grid points and modes.
RankGrid most_ranks(const Grid& grid);

/// Returns the fastest arrangement of `ranks` among those that waste little memory. Slabs are
/// chosen as long as they balance the load. Ranks are assumed to fill the nodes in order,
/// `per_node` to each. Throws BadInput if some rank would be left without work.
RankGrid choose_ranks(const Grid& grid, int ranks, int per_node);

/// Returns the largest number of ranks, up to `ranks`, over which the grid can be split.
int usable_ranks(const Grid& grid, int ranks);

/// Throws BadInput unless the user's arrangement suits the grid and the number of ranks.
void check_ranks(const Grid& grid, RankGrid wanted, int ranks);

/// Returns the busiest rank's work divided by the mean, which is 1 if the grid divides evenly.
double imbalance(const Grid& grid, RankGrid ranks);

/// A chunk has at most about `points` points, but at least one plane. If it has room for `unit`
/// planes, it has a multiple of that number.
struct ChunkSize {
  Index points;
  int unit;

  ChunkSize(Index most_points, int planes = 1) : points(most_points), unit(planes) {}
};

/// Returns the points and modes that `rank` holds. Rows start on multiples of `alignment` bytes, if
/// that takes little padding.
Layout make_layout(const Grid& grid, RankGrid ranks, int rank, Precision precision, ChunkSize chunk,
                   int alignment = cache_line_bytes);

/// This overload is for the box of modes up to `cut`, which must be below half of `n`.
Layout make_layout(Vec3<int> n, Vec3<int> cut, RankGrid ranks, int rank, Precision precision,
                   ChunkSize chunk, int alignment = cache_line_bytes);

/// Returns the part of a rank's layout that has the modes up to a lower `cut`. It may be empty.
Layout clipped(Layout layout, Vec3<int> cut);

}  // namespace whorl
