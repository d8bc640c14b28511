// Owns a cuFFT plan, which runs on the context's stream and uses its shared work area.
#pragma once

#include <cufftXt.h>

#include "solver/cuda/context.hpp"
#include "solver/cuda/programs.hpp"

namespace whorl::cuda {

class CufftPlan {
 public:
  explicit CufftPlan(Context& context);

  /// Registers the function `symbol` in the LTO-IR `image` as a callback, to which cuFFT will pass
  /// `caller_info`. Call this before `make`. All three must outlive the plan.
  void attach(const Image& image, const char* symbol, cufftXtCallbackType type, void* caller_info);

  void make(const Batch& batch);
  /// Plans the 3D transform of a whole box, between real points and modes.
  void make(Batch::Kind kind, Precision precision, Vec3<int> n);

  void run(void* in, void* out);

 private:
  void finish(Batch::Kind kind, std::size_t work_bytes);

  Context* context_;
  Handle<cufftHandle, cufftDestroy> handle_;
  int direction_ = CUFFT_FORWARD;
  bool needs_work_area_ = false;
};

}  // namespace whorl::cuda
