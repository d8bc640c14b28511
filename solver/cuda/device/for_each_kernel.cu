// Calls a functor once for each cell of a loop.
#include "solver/cuda/device/cells.cuh"

extern "C" __global__ void run(whorl::Functor functor) {
  whorl::for_each_cell(whorl::with_constants(functor));
}
