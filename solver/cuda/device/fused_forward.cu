// Defines the fused kernel of a forward transform along y or z, from a dense array to a store.
#include "solver/cuda/device/tile.cuh"

namespace whorl {

WHORL_TILE_KERNEL run(const Complex<Real>* roots, Functor store, const Complex<Real>* dense) {
  strided_tile(roots).forward_pass(dense, with_constants(store));
}

}  // namespace whorl
