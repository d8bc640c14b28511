// Defines the cuFFT load callback. cuFFT calls it for each input element instead of reading the
// array.
#include "solver/cuda/device/lines.cuh"

__device__ whorl::Value whorl_load(void* /*dense*/, unsigned long long offset, void* caller_info,
                                   void* /*shared*/) {
  return whorl::load_element(whorl::fetch_functor(caller_info), offset);
}
