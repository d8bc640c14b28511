// Defines what a back end returns in place of a transform during `Backend::compile_ahead`.
#pragma once

#include <stdexcept>

#include "solver/backend/backend.hpp"

namespace whorl {

class Placeholder final : public InversePass,
                          public ForwardPass,
                          public RealSpaceProduct,
                          public PlaneProduct,
                          public SpectralUpdate,
                          public RealPass {
 public:
  void run(const Load& /*load*/, void* /*dense*/) override { refuse(); }
  void run(void* /*dense*/, const Store& /*store*/) override { refuse(); }
  void run(double* /*peak*/) override { refuse(); }
  void run(const Load& /*load*/, const Store& /*store*/, int /*planes*/,
           double* /*peak*/) override {
    refuse();
  }
  void run(const ModeKernel& /*kernel*/, DenseFields /*dense*/, double* /*sums*/) override {
    refuse();
  }
  void set_kernel(const PointKernel& /*kernel*/) override { refuse(); }
  void run(void* /*points*/) override { refuse(); }

 private:
  [[noreturn]] static void refuse() {
    throw std::logic_error("a transform was run that had only been announced");
  }
};

}  // namespace whorl
