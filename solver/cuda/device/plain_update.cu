// Defines the reference against which fused_update.cu is tested. It applies the mode kernel to
// dense arrays that cuFFT has transformed in place. The loop's planes cover the whole length along
// z, and modes beyond the cut are set to zero.
#include "solver/cuda/device/cells.cuh"

namespace whorl {

extern "C" __global__ void run(Functor functor, Fields<Functor::Real> dense) {
  const Functor kernel = with_constants(functor);
  for_each_cell([&](Cell cell) {
    const Index i = (Index{cell.plane} * cells.rows + cell.row) * cells.columns + cell.column;
    const int mz = mode_number(cell.plane, cells.planes);
    Functor::Sums sums{};
    Array<Complex<Functor::Real>, Functor::n_inputs> inputs{};
    if (kernel.layout.mz.contains(mz)) {
      inputs = kernel({cell.column, cell.row, kernel.layout.mz.index(mz)},
                      dense.load<Functor::n_products>(i), sums);
    }
    dense.store(i, inputs);
  });
}

}  // namespace whorl
