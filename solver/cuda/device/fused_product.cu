// Defines the fused kernel of the real-space product along x. WHORL_FUNCTOR is the type of both the
// load and the store, WHORL_MAP is a WithScalars, and the third number of WHORL_EXTENT counts the
// real rows.
#include "solver/cuda/device/tile.cuh"

namespace whorl {

WHORL_TILE_KERNEL run(const Complex<Real>* roots, Functor load, WHORL_MAP map, Functor store,
                      double* peak) {
  const fused::XTile<tiling, WHORL_MAP, Block> tile{
      {roots}, Array<int, 4>{WHORL_EXTENT}[2], static_cast<int>(blockIdx.x)};
  Real highest = 0;
  tile.real_space_product(with_constants(load), map, with_constants(store), peak != nullptr,
                          highest);
  if (peak != nullptr) raise_peak(peak, highest);
}

}  // namespace whorl
