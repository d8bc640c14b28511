// Calls a functor once for each cell of a loop, and writes each block's sum of the results.
#include "solver/cuda/device/cells.cuh"

namespace whorl {
using Sums = decltype(Functor{}(Cell{}));
}

#include "solver/cuda/device/sums.cuh"

namespace whorl {

extern "C" __global__ void run(Functor functor, Sums* by_block) {
  const Functor kernel = with_constants(functor);
  Sums sums{};
  for_each_cell([&](Cell cell) { sums = sums + kernel(cell); });
  store_block_total(sums, by_block + blockIdx.x);
}

}  // namespace whorl
