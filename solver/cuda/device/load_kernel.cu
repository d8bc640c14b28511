// Does the work of load_callback.cu as a separate kernel, for the plain path: it fills the dense
// array that cuFFT then reads. Like cuFFT, it skips the last WHORL_PADDING elements of each line.
#include "solver/cuda/device/lines.cuh"

extern "C" __global__ void run(whorl::Functor functor, whorl::Value* dense) {
  const whorl::Index offset = whorl::Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (offset >= whorl::element_count) return;
  if (whorl::locate(offset).i + WHORL_PADDING >= whorl::lines.length) return;
  dense[offset] = whorl::load_element(functor, offset);
}
