// Sums over all threads without atomics, so that the result is the same every time. The main kernel
// ends with `store_block_total`, and one or two launches of `finish` add up the blocks' totals. The
// including file must first define the type `Sums`.
#pragma once

#include "solver/cuda/device/reduce.cuh"

namespace whorl {

inline void store_block_total(Sums sums, Sums* total) {
  sums = sum_across_block(sums);
  if (threadIdx.x == 0) *total = sums;
}

/// Adds up `count` partial sums, and writes one total for each block of this launch.
extern "C" __global__ void finish(const Sums* parts, unsigned count, Sums* totals) {
  Sums sums{};
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    sums = sums + parts[i];
  }
  store_block_total(sums, totals + blockIdx.x);
}

}  // namespace whorl
