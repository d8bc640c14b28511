// The middle of the plain twin of fused_update.cu: the body, on dense arrays that have been
// transformed in place. The loop has a plane for each of their elements.
#include "solver/cuda/device/cells.cuh"

namespace whorl {

extern "C" __global__ void run(Functor functor, Fields<Functor::Real> dense) {
  const Functor body = with_constants(functor);
  for_each_cell([&](Cell cell) {
    const Index i = (Index{cell.plane} * cells.rows + cell.row) * cells.columns + cell.column;
    const int mz = mode_number(cell.plane, cells.planes);
    Functor::Sums sums{};
    Array<Complex<Functor::Real>, Functor::n_inputs> inputs{};
    if (body.layout.mz.contains(mz)) {
      inputs = body({cell.column, cell.row, body.layout.mz.index(mz)},
                    dense.load<Functor::n_products>(i), sums);
    }
    dense.store(i, inputs);
  });
}

}  // namespace whorl
