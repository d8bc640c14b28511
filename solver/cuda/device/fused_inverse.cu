// Defines the fused kernel of an inverse transform along y or z, from a load to a dense array.
#include "solver/cuda/device/tile.cuh"

namespace whorl {

WHORL_TILE_KERNEL run(const Complex<Real>* roots, Functor load, Complex<Real>* dense) {
  strided_tile(roots).inverse_pass(with_constants(load), dense);
}

}  // namespace whorl
