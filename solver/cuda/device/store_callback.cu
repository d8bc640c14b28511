// Defines the cuFFT store callback. cuFFT calls it for each output element instead of writing the
// array.
#include "solver/cuda/device/lines.cuh"

__device__ void whorl_store(void* /*dense*/, unsigned long long offset, whorl::Value value,
                            void* caller_info, void* /*shared*/) {
  whorl::store_element(whorl::fetch_functor(caller_info), offset, value);
}
