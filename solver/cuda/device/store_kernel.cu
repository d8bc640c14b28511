// Does the work of store_callback.cu as a separate kernel, for the plain path: it passes each
// element of cuFFT's output to the store.
#include "solver/cuda/device/lines.cuh"

extern "C" __global__ void run(whorl::Functor functor, const whorl::Value* dense) {
  const whorl::Index offset = whorl::Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (offset < whorl::element_count) whorl::store_element(functor, offset, dense[offset]);
}
