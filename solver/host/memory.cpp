// Allocates, zeroes and copies the host's arrays on all threads.
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/error.hpp"
#include "core/text.hpp"
#include "solver/host/parallel.hpp"

namespace whorl::host {
namespace {

constexpr std::size_t huge_page = 1U << 21U;

/// Calls `work(offset, bytes)` for each worker's part. An array of one block is not shared out.
template <class Work>
void share_bytes(std::size_t bytes, const Work& work) {
  constexpr std::size_t block = 1U << 17U;
  share_out(static_cast<Index>(ceil_div(bytes, block)),
            [&](int /*worker*/, Index first, Index end) {
              work(first * block, std::min<std::size_t>(end * block, bytes) - first * block);
            });
}

}  // namespace

Memory allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  const bool is_large = bytes >= huge_page;
  void* address = nullptr;
  if (posix_memalign(&address, is_large ? huge_page : memory_alignment, bytes) != 0) {
    throw Failure("cannot allocate {} of memory; use a smaller grid or more nodes",
                  readable_bytes(static_cast<double>(bytes)));
  }
  Memory memory(address, std::free);
  // A line along z touches a different page for each element, so large pages save address
  // translations. The system may ignore the request.
  if (is_large) madvise(address, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  zero_bytes(address, bytes);
  return memory;
}

void zero_bytes(void* memory, std::size_t bytes) {
  share_bytes(bytes, [&](std::size_t offset, std::size_t size) {
    std::memset(static_cast<std::byte*>(memory) + offset, 0, size);
  });
}

void copy_bytes(const void* from, void* to, std::size_t bytes) {
  share_bytes(bytes, [&](std::size_t offset, std::size_t size) {
    std::memcpy(static_cast<std::byte*>(to) + offset, static_cast<const std::byte*>(from) + offset,
                size);
  });
}

}  // namespace whorl::host
