// WHORL_FUNCTOR is the type of the load and of the store, WHORL_MAP a WithScalars, and the extent
// has a row for each real row.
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
