// All that the CPU back end asks of Kokkos, in terms that are the same from version 3.4 on.
#pragma once

#include <cstddef>
#include <functional>

#include "solver/backend/backend.hpp"

namespace whorl::host {

/// Zeroed by the threads that will use it, and aligned for SIMD.
Memory allocate(std::size_t bytes);

/// Deals the items 0 to `count` to `thread_count()` workers in consecutive runs, and calls
/// `work(worker, first, end)` for each. A worker's number picks its scratch memory.
void share_out(Index count, const std::function<void(int worker, Index first, Index end)>& work);

}  // namespace whorl::host
