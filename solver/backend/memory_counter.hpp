// Measures the peak memory use of a back end.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "solver/backend/backend.hpp"

namespace whorl {

/// Counts the bytes that a back end has allocated and not yet freed.
class MemoryCounter {
 public:
  /// Returns a handle to `memory` that counts its `bytes` until the memory is freed.
  Memory track(Memory memory, std::size_t bytes) {
    held_ += bytes;
    peak_ = std::max(peak_, held_);
    void* address = memory.get();
    return {address, [this, bytes, memory = std::move(memory)](void*) { held_ -= bytes; }};
  }

  std::size_t peak() const { return peak_; }

 private:
  std::size_t held_ = 0;
  std::size_t peak_ = 0;
};

}  // namespace whorl
