// Gives each thread of the CPU back end scratch memory of its own.
#pragma once

#include <vector>

#include "solver/backend/backend.hpp"
#include "solver/host/host.hpp"

namespace whorl::host {

/// One array of `size` elements for each worker of `share_out`.
template <class T>
class Scratch {
 public:
  Scratch(Backend& backend, Index size) {
    for (int worker = 0; worker < thread_count(); ++worker) buffers_.emplace_back(backend, size);
  }

  T* operator[](int worker) const { return buffers_[worker].data(); }

 private:
  std::vector<Buffer<T>> buffers_;
};

}  // namespace whorl::host
