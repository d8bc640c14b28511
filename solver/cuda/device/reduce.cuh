// Reduces one value from each thread of a warp or a block, in a fixed order. The first thread gets
// the result.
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

/// Sums each of N values over the block, which must consist of whole warps.
template <int N>
Array<double, N> sum_across_block(Array<double, N> values) {
  __shared__ Array<double, N> by_warp[warp_size];
  const auto add = [](double a, double b) { return a + b; };
  for (double& value : values) value = across_warp(value, add);
  if (threadIdx.x % warp_size == 0) by_warp[threadIdx.x / warp_size] = values;
  __syncthreads();
  if (threadIdx.x >= warp_size) return {};
  values = threadIdx.x < blockDim.x / warp_size ? by_warp[threadIdx.x] : Array<double, N>{};
  for (double& value : values) value = across_warp(value, add);
  return values;
}

/// Raises `*peak` to the largest of the threads' values, which must not be negative.
inline void raise_peak(double* peak, double value) {
  value = across_warp(value, [](double a, double b) { return fmax(a, b); });
  // Doubles that are not negative have the same order as their bit patterns read as integers.
  if (threadIdx.x % warp_size == 0 && value > *peak) {
    atomicMax(reinterpret_cast<long long*>(peak), __double_as_longlong(value));
  }
}

}  // namespace whorl
