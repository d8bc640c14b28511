// Runs a batch of cuFFT transforms with its load and its store, as callbacks or as separate
// kernels.
//
// A functor, such as the ZMap of kernels/index_maps.hpp, becomes a cuFFT callback in five steps:
//
//  1. Load or Store (backend/functor.hpp) records its type's name, its layout and its bytes.
//  2. programs.cpp writes the name and the sizes into macros, such as WHORL_FUNCTOR.
//  3. compiler.cpp has NVRTC compile device/load_callback.cu or device/store_callback.cu with
//     those macros, to LTO-IR.
//  4. cufft_plan.cpp registers the LTO-IR with cufftXtSetJITCallback, and cuFFT links it into its
//     own kernels when the plan is made.
//  5. Before each run, transform.cpp copies the functor's bytes to device memory. The callback
//     reads them, turns cuFFT's offset into coordinates (device/lines.cuh) and calls the functor.
#pragma once

#include <memory>
#include <span>

#include "solver/cuda/context.hpp"
#include "solver/cuda/programs.hpp"

namespace whorl::cuda {

/// What may change from one run of a batch to the next.
struct Operands {
  std::span<const std::byte> load;  ///< the bytes of the load functor, if the batch has one
  /// `in` and `out` are dense arrays of full size, and may be the same. An array is needed even
  /// where a functor replaces it, and is then scratch: cuFFT does not promise to leave it alone.
  void* in;
  void* out;
  std::span<const std::byte> store;
};

class Transform {
 public:
  virtual ~Transform() = default;
  virtual void run(const Operands& operands) = 0;
};

/// Makes a transform whose load and store are linked into cuFFT's kernels as callbacks.
std::unique_ptr<Transform> callback_transform(Context& context, const Batch& batch);

/// Makes a transform whose load and store are separate kernels, before and after an ordinary plan.
std::unique_ptr<Transform> plain_transform(Context& context, const Batch& batch);

}  // namespace whorl::cuda
