// What a rank sends and receives in each exchange. Arithmetic only.
#pragma once

#include <vector>

#include "core/layout.hpp"

namespace whorl {

/// Consecutive rows, of `pitch` elements, that go to another rank or come from it.
struct RowRun {
  int rank;
  Index first_row, rows;
};

/// Both sides of an exchange. On the way to real space, a rank's k-th run goes from the outside
/// to the k-th rank after it, and the k-th rank before it fills the inside. So no rank is the first
/// choice of all, and all agree on the order.
struct TransposePlan {
  std::vector<RowRun> spectral_side;  ///< the dense side of the pass nearer to spectral space
  std::vector<RowRun> real_side;  ///< what the index map of the pass nearer to real space addresses
  RowRun own_spectral_side, own_real_side;  ///< what is sent nowhere
};

/// Among the p ranks, for one batch of one field.
TransposePlan plan_zy_transpose(const Layout& layout, int batch);
/// Among the q ranks, for one chunk of `fields` fields.
TransposePlan plan_yx_transpose(const Layout& layout, int fields);

}  // namespace whorl
