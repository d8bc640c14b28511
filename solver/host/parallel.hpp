// Declares the loops and the memory of the CPU's threads. threads.hpp says how many there are.
#pragma once

#include <cstddef>
#include <functional>

#include "solver/backend/backend.hpp"
#include "solver/host/threads.hpp"

namespace whorl::host {

/// A loop over fewer elements than this takes less time than it would to share it out.
inline constexpr Index least_shared_elements = 4096;

/// Splits the items 0 to `count - 1` into consecutive ranges for `thread_count()` workers, and
/// calls `work(worker, first, end)` for each range that is not empty. A worker's number selects its
/// Scratch memory. Workers may run side by side or in turn, so none may wait for another, or call
/// MPI. If any throw, the exception of the lowest one is thrown here, once all have finished.
///
/// `item_size` is about how many points or modes an item has. With it, the calling thread does all
/// the ranges of a small loop itself.
void share_out(Index count, const std::function<void(int worker, Index first, Index end)>& work,
               Index item_size = least_shared_elements);

/// The alignment of all memory from `allocate`. It is two cache lines, which cores fetch together.
inline constexpr std::size_t memory_alignment = 128;

/// Allocates zeroed memory. Each part of a large array is first touched by the thread that is
/// likely to use it, which places it on that thread's socket.
Memory allocate(std::size_t bytes);

/// These are `memset` and `memcpy` on all threads.
void zero_bytes(void* memory, std::size_t bytes);
void copy_bytes(const void* from, void* to, std::size_t bytes);

}  // namespace whorl::host
