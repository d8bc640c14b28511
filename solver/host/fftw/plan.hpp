// Wraps FFTW's single- and double-precision plans in one class template.
#pragma once

#include <fftw3.h>

#include <span>
#include <type_traits>

#include "core/error.hpp"
#include "core/handle.hpp"
#include "core/portable.hpp"

namespace whorl::host {

/// A plan for a batch of transforms whose lines are a fixed distance apart. It can run on any
/// arrays that are aligned like those it was made with, and on several threads at once.
template <class Real>
class FftwPlan {
  template <class Double, class Single>
  static constexpr auto either(Double for_double, Single for_single) {
    if constexpr (std::is_same_v<Real, double>) {
      return for_double;
    } else {
      return for_single;
    }
  }

 public:
  using Value = Complex<Real>;

  struct Batch {
    std::span<const int> lengths;  ///< the slowest axis first
    int count;
    int in_distance, out_distance;
    /// FFTW_ESTIMATE always picks the same algorithm, so results repeat bit for bit.
    unsigned flags = FFTW_ESTIMATE;
  };

  FftwPlan() = default;
  FftwPlan(const Batch& batch, Value* in, Value* out, int sign)
      : plan_(make(either(fftw_plan_many_dft, fftwf_plan_many_dft), batch, in, out, sign)) {}
  FftwPlan(const Batch& batch, Value* in, Real* out)
      : plan_(make(either(fftw_plan_many_dft_c2r, fftwf_plan_many_dft_c2r), batch, in, out)) {}
  FftwPlan(const Batch& batch, Real* in, Value* out)
      : plan_(make(either(fftw_plan_many_dft_r2c, fftwf_plan_many_dft_r2c), batch, in, out)) {}

  void run(Value* in, Value* out) const {
    either(fftw_execute_dft, fftwf_execute_dft)(plan_.get(), native(in), native(out));
  }
  /// Destroys `in`.
  void run(Value* in, Real* out) const {
    either(fftw_execute_dft_c2r, fftwf_execute_dft_c2r)(plan_.get(), native(in), out);
  }
  void run(Real* in, Value* out) const {
    either(fftw_execute_dft_r2c, fftwf_execute_dft_r2c)(plan_.get(), in, native(out));
  }

 private:
  using Native = std::conditional_t<std::is_same_v<Real, double>, fftw_plan, fftwf_plan>;
  using NativeComplex =
      std::conditional_t<std::is_same_v<Real, double>, fftw_complex, fftwf_complex>;

  static NativeComplex* native(Value* values) { return reinterpret_cast<NativeComplex*>(values); }
  static Real* native(Real* values) { return values; }
  static void destroy(Native plan) { either(fftw_destroy_plan, fftwf_destroy_plan)(plan); }

  template <class Planner, class In, class Out, class... Sign>
  static Native make(Planner planner, const Batch& batch, In* in, Out* out, Sign... sign) {
    Native plan = planner(static_cast<int>(batch.lengths.size()), batch.lengths.data(), batch.count,
                          native(in), nullptr, 1, batch.in_distance, native(out), nullptr, 1,
                          batch.out_distance, sign..., batch.flags);
    if (plan == nullptr) throw Failure("FFTW cannot plan length {}", batch.lengths.back());
    return plan;
  }

  Handle<Native, destroy> plan_;
};

}  // namespace whorl::host
