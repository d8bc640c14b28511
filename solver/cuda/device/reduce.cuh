// Combining one value from each thread, in a fixed order. The first thread gets the result.
#pragma once

namespace whorl {

inline constexpr unsigned warp_size = 32;

template <class Combine>
double across_warp(double value, const Combine& combine) {
  for (unsigned gap = warp_size / 2; gap > 0; gap /= 2) {
    value = combine(value, __shfl_down_sync(~0U, value, gap));
  }
  return value;
}

/// 0 must be neutral, and the block must be whole warps.
template <class Combine>
double across_block(double value, const Combine& combine) {
  __shared__ double by_warp[warp_size];
  value = across_warp(value, combine);
  __syncthreads();
  if (threadIdx.x % warp_size == 0) by_warp[threadIdx.x / warp_size] = value;
  __syncthreads();
  return across_warp(threadIdx.x < blockDim.x / warp_size ? by_warp[threadIdx.x] : 0, combine);
}

}  // namespace whorl
