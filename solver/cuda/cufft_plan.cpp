// Makes the calls to cuFFT that create a plan, attach its callbacks and run it.
#include "solver/cuda/cufft_plan.hpp"

#include <array>

#include "solver/cuda/check.hpp"

namespace whorl::cuda {
namespace {

cufftType type_of(Batch::Kind kind, Precision precision) {
  const bool wide = precision == Precision::float64;
  if (kind == Batch::Kind::to_real) return wide ? CUFFT_Z2D : CUFFT_C2R;
  if (kind == Batch::Kind::from_real) return wide ? CUFFT_D2Z : CUFFT_R2C;
  return wide ? CUFFT_Z2Z : CUFFT_C2C;
}

}  // namespace

CufftPlan::CufftPlan(Context& context) : context_(&context) {
  cufftHandle handle = 0;
  check(cufftCreate(&handle), "cufftCreate");
  handle_ = decltype(handle_)(handle);
  check(cufftSetAutoAllocation(handle, 0), "cufftSetAutoAllocation");
}

void CufftPlan::attach(const Image& image, const char* symbol, cufftXtCallbackType type,
                       void* caller_info) {
  check(
      cufftXtSetJITCallback(handle_.get(), symbol, image.data(), image.size(), type, &caller_info),
      "cufftXtSetJITCallback");
}

void CufftPlan::make(const Batch& batch) {
  Index length = batch.length;
  Index* embed = batch.strided() ? &length : nullptr;
  const Index stride = batch.strided() ? batch.lines : 1;
  std::size_t work_bytes = 0;
  check(cufftMakePlanMany64(handle_.get(), 1, &length, embed, stride, 1, embed, stride, 1,
                            type_of(batch.kind, batch.precision), batch.lines, &work_bytes),
        "cufftMakePlanMany64");
  finish(batch.kind, work_bytes);
}

void CufftPlan::make(Batch::Kind kind, Precision precision, Vec3<int> n) {
  std::array<Index, 3> lengths{n[2], n[1], n[0]};
  std::size_t work_bytes = 0;
  check(cufftMakePlanMany64(handle_.get(), 3, lengths.data(), nullptr, 1, 0, nullptr, 1, 0,
                            type_of(kind, precision), 1, &work_bytes),
        "cufftMakePlanMany64");
  finish(kind, work_bytes);
}

void CufftPlan::finish(Batch::Kind kind, std::size_t work_bytes) {
  const bool inverse = kind != Batch::Kind::forward && kind != Batch::Kind::from_real;
  direction_ = inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
  needs_work_area_ = work_bytes > 0;
  context_->work_area().reserve(work_bytes);
  check(cufftSetStream(handle_.get(), context_->stream()), "cufftSetStream");
}

void CufftPlan::run(void* in, void* out) {
  // The work area moves when a later plan needs a larger one.
  if (needs_work_area_) {
    check(cufftSetWorkArea(handle_.get(), context_->work_area().get()), "cufftSetWorkArea");
  }
  check(cufftXtExec(handle_.get(), in, out, direction_), "cufftXtExec");
}

}  // namespace whorl::cuda
