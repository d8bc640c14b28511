// Defines the fused kernel of the spectral update: forward z transform, update of each mode, and
// inverse z transform. Each block also writes its part of the functor's sums.
#include "solver/cuda/device/tile.cuh"

namespace whorl {
using Sums = Functor::Sums;
}

#include "solver/cuda/device/sums.cuh"

namespace whorl {

WHORL_TILE_KERNEL run(const Complex<Real>* roots, Functor kernel, Fields<Real> dense,
                      Sums* by_block) {
  Sums sums{};
  strided_tile(roots).spectral_update(with_constants(kernel), dense, sums);
  store_block_total(sums, by_block + blockIdx.x);
}

}  // namespace whorl
