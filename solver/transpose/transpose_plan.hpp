// Says which rows a rank sends and receives in each MPI transpose. It is arithmetic only, and
// transpose.hpp moves the data.
//
// The ranks form a p x q grid, and a 1D transform needs its whole line on one rank. On the way to
// real space a rank therefore holds, in succession:
//
//   for the z transform   all z       its my      its mx
//                                                           z-y transpose, among p ranks
//   for the y transform   its z       all my      its mx
//                                                           y-x transpose, among q ranks
//   for the x transform   its z       its y       all mx
//
// The way back is the reverse. With q = 1 (slabs) there is no y-x transpose.
//
// The unit of a transpose is a row: one rank's mx, padded to `pitch` elements. The y-x transpose
// moves one chunk at a time, which is the `chunk_planes` z planes that pass through real space
// together. The z-y transpose moves one batch at a time, which is `batch_planes` planes and a whole
// number of chunks.
#pragma once

#include <vector>

#include "core/layout.hpp"

namespace whorl {

/// Consecutive rows, of `pitch` elements, that go to another rank or come from it.
struct RowRun {
  int rank;
  Index first_row, rows;
};

/// The rows of one transpose, with one RowRun on each side for every other rank. On the way to real
/// space the spectral side is sent and the real side is received; on the way back it is the
/// reverse. The k-th run of the spectral side is for the k-th rank after this one, and the k-th run
/// of the real side is for the k-th rank before it. So the ranks do not all address the same rank
/// first, and they agree on the order.
struct TransposePlan {
  /// Rows of the dense array of the transform nearer to spectral space.
  std::vector<RowRun> spectral_side;
  /// Rows that the YMap or XMap of the transform nearer to real space addresses.
  std::vector<RowRun> real_side;
  RowRun own_spectral_side, own_real_side;  ///< this rank's own rows, which are not sent
};

/// Plans the z-y transpose of batch number `batch` of one field. The spectral side is
/// [z][local my][column], and the real side is [rank among p][plane in the batch][its my][column].
TransposePlan plan_zy_transpose(const Layout& layout, int batch);
/// Plans the y-x transpose of one chunk of `fields` fields. The spectral side is
/// [y][plane][field][column], and the real side is [rank among q][local y][plane][field][column].
TransposePlan plan_yx_transpose(const Layout& layout, int fields);

}  // namespace whorl
