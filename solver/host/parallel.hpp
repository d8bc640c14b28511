// Declares all that the CPU back end needs from Kokkos, in a form that works with every version
// from 3.4 on.
#pragma once

#include <cstddef>
#include <functional>

#include "solver/backend/backend.hpp"

namespace whorl::host {

/// Allocates memory that is aligned for SIMD, and zeroed by the threads that will use it.
Memory allocate(std::size_t bytes);

/// Splits the items 0 to `count - 1` into consecutive ranges for `thread_count()` workers, and
/// calls `work(worker, first, end)` for each range. A worker's number selects its Scratch memory.
void share_out(Index count, const std::function<void(int worker, Index first, Index end)>& work);

}  // namespace whorl::host
