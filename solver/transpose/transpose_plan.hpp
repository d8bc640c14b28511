// Says which elements a rank sends and receives in each MPI transpose. It is arithmetic only, and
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
// The z-y transpose sends the lines that core/stored_modes.hpp counts, and the y-x transpose sends
// rows of `pitch` elements. The y-x transpose moves one chunk at a time, which is the
// `chunk_planes` z planes that pass through real space together. The z-y transpose moves one batch
// at a time, which is `batch_planes` planes and a whole number of chunks.
#pragma once

#include <vector>

#include "core/stored_modes.hpp"

namespace whorl {

/// Consecutive complex elements that go to another rank or come from it.
struct Segment {
  int rank;
  Index first, count;
};

/// The elements of one transpose, with one Segment on each side for every other rank. On the way to
/// real space the spectral side is sent and the real side is received; on the way back it is the
/// reverse. The k-th segment of the spectral side is for the k-th rank after this one, and the k-th
/// segment of the real side is for the k-th rank before it. So the ranks do not all address the
/// same rank first, and they agree on the order.
struct TransposePlan {
  /// Parts of the dense array of the transform nearer to spectral space.
  std::vector<Segment> spectral_side;
  /// Parts of what the YMap or XMap of the transform nearer to real space addresses.
  std::vector<Segment> real_side;
  Segment own_spectral_side, own_real_side;  ///< this rank's own elements, which are not sent
};

/// Plans the z-y transpose of batch number `batch` of one field. The spectral side is
/// [z][line], and the real side is [rank among p][plane in the batch][its line].
TransposePlan plan_zy_transpose(const Layout& layout, const StoredModes& stored, int batch);
/// Plans the y-x transpose of one chunk of `fields` fields. The spectral side is
/// [y][plane][field][column], and the real side is [rank among q][local y][plane][field][column].
TransposePlan plan_yx_transpose(const Layout& layout, int fields);

}  // namespace whorl
