// Reduces values by bin, with the same result every time. In `run` each warp accumulates a copy of
// the bins, as [value][bin], and `finish` combines the copies. Only for counts may warps share a
// copy, because the order of atomic additions varies.
#include "solver/cuda/device/cells.cuh"

namespace whorl {

using Item = decltype(Functor{}(Cell{}));
using Rule = Item::Rule;

/// Combines the items of the warp's lanes (threads) that have the same bin. Returns true in the
/// first such lane, which holds the total.
inline bool pool(Item& item) {
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned peers = __match_any_sync(~0U, item.bin);
  const int place = __popc(peers & ((1U << lane) - 1));

  // The lane of the peer that is 1, then 2, 4, ... places later among the peers, or -1 if none is.
  int partner = __ffs(peers & (~1U << lane)) - 1;
  while (__any_sync(~0U, partner >= 0)) {
    for (double& value : item.values) {
      const double other = __shfl_sync(~0U, value, partner);
      if (partner >= 0) value = Rule::combine(value, other);
    }
    const int beyond = __shfl_sync(~0U, partner, partner);
    if (partner >= 0) partner = beyond;
  }
  return place == 0;
}

extern "C" __global__ void run(Functor functor, double* by_warp, int bins, int copies) {
  const Functor kernel = with_constants(functor);
  const Index thread = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  double* mine = by_warp + thread / warp_size % copies * Item::size * bins;

  // Round the count up, because all lanes of a warp must take part in every call of `pool`.
  constexpr Index padded_count = ceil_div<Index>(cell_count, warp_size) * warp_size;
  for (Index i = thread; i < padded_count; i += Index{gridDim.x} * blockDim.x) {
    Item item = i < cell_count ? kernel(cell_at(i)) : Item{};
    if (pool(item) && item.bin != no_bin) {
      const Arrays<double> totals{mine, bins};
      if constexpr (is_count<Rule>) {
        for (int v = 0; v < Item::size; ++v) atomicAdd(&totals.at(v, item.bin), item.values[v]);
      } else {
        Array<double, Item::size> sums = totals.load<Item::size>(item.bin);
        for (int v = 0; v < Item::size; ++v) sums[v] = Rule::combine(sums[v], item.values[v]);
        totals.store(item.bin, sums);
      }
    }
    __syncwarp();
  }
}

extern "C" __global__ void clear(double* by_warp, Index count) {
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) by_warp[i] = Rule::neutral;
}

/// Combines the bins of all warps. Launch it with one warp for each of the `count` totals.
extern "C" __global__ void finish(const double* by_warp, Index warps, Index count, double* totals) {
  const Index i = (Index{blockIdx.x} * blockDim.x + threadIdx.x) / warp_size;
  if (i >= count) return;
  double total = Rule::neutral;
  for (Index warp = threadIdx.x % warp_size; warp < warps; warp += warp_size) {
    total = Rule::combine(total, by_warp[warp * count + i]);
  }
  total = across_warp(total, Rule::combine);
  if (threadIdx.x % warp_size == 0) totals[i] = total;
}

}  // namespace whorl
