// Turns the return codes of the CUDA runtime, NVRTC and cuFFT into exceptions.
#pragma once

#include <cuda_runtime_api.h>
#include <cufft.h>
#include <nvrtc.h>

#include "core/error.hpp"

namespace whorl::cuda {

inline void check(cudaError_t code, const char* call) {
  if (code != cudaSuccess) throw Failure("{} failed: {}", call, cudaGetErrorString(code));
}

inline void check(nvrtcResult code, const char* call) {
  if (code != NVRTC_SUCCESS) throw Failure("{} failed: {}", call, nvrtcGetErrorString(code));
}

inline const char* describe(cufftResult code) {
  switch (code) {
    case CUFFT_ALLOC_FAILED:
      return "out of memory";
    case CUFFT_INTERNAL_ERROR:
      return "internal error";
    case CUFFT_EXEC_FAILED:
      return "cannot launch";
    case CUFFT_INVALID_SIZE:
      return "invalid size";
    case CUFFT_NOT_IMPLEMENTED:
    case CUFFT_NOT_SUPPORTED:
      return "not supported";
    default:
      return "see cufft.h";
  }
}

inline void check(cufftResult code, const char* call) {
  if (code == CUFFT_SUCCESS) return;
  throw Failure("{} failed with code {} ({})", call, static_cast<int>(code), describe(code));
}

}  // namespace whorl::cuda
