// Defines the GPU's plans that use whorl's own FFT (kernels/fused/) instead of cuFFT. Each runs one
// fused kernel, to which its functors are passed as ordinary kernel arguments.
#pragma once

#include "solver/cuda/loops.hpp"
#include "solver/cuda/module.hpp"
#include "solver/cuda/programs.hpp"

namespace whorl::cuda {

/// A fused kernel, with its table of the roots of unity exp(2 pi i j / length).
class TileKernel {
 public:
  TileKernel(Context& context, const FusedProgram& program);

  unsigned blocks() const { return launch_.blocks; }
  Module& module() { return module_; }

  /// Launches the kernel. The table of roots is its first argument, and `arguments` are the
  /// addresses of the others.
  template <class... Addresses>
  void run(const Addresses*... arguments) {
    const void* roots = roots_.get();
    module_.launch("run", launch_,
                   {static_cast<const void*>(&roots), static_cast<const void*>(arguments)...});
  }

 private:
  Module module_;
  Module::Launch launch_;
  Memory roots_;
};

class FusedPass final : public InversePass, public ForwardPass {
 public:
  FusedPass(Context& context, const FusedProgram& program) : kernel_(context, program) {}

  void run(const Load& load, void* dense) override { kernel_.run(load.bytes().data(), &dense); }
  void run(void* dense, const Store& store) override { kernel_.run(store.bytes().data(), &dense); }

 private:
  TileKernel kernel_;
};

class FusedProduct final : public RealSpaceProduct {
 public:
  FusedProduct(Context& context, const FusedProgram& program, ProductRows product)
      : kernel_(context, program), product_(std::move(product)) {}

  void run(double* peak) override {
    kernel_.run(product_.load.bytes().data(), product_.map.bytes().data(),
                product_.store.bytes().data(), &peak);
  }
  void set_kernel(const PointKernel& kernel) override { product_.map = kernel; }

 private:
  TileKernel kernel_;
  ProductRows product_;
};

class FusedPlanes final : public PlaneProduct {
 public:
  FusedPlanes(Context& context, const PlaneProgram& program, const ProductPlanes& work);

  void run(const Load& load, const Store& store, int planes, double* peak) override;
  void set_kernel(const PointKernel& kernel) override { map_ = kernel; }

 private:
  Context& context_;
  Module module_;
  fused::PlaneTiling tiling_;
  PointKernel map_;
  void* ring_;
  Memory y_roots_, x_roots_, counters_;
};

class FusedSpectralUpdate final : public SpectralUpdate {
 public:
  FusedSpectralUpdate(Context& context, const FusedProgram& program, const ModeKernel& sample)
      : kernel_(context, program), sums_(context, kernel_.blocks(), sample.n_sums()) {}

  void run(const ModeKernel& kernel, DenseFields dense, double* sums) override {
    const void* by_block = sums_.by_block();
    kernel_.run(kernel.bytes().data(), &dense, &by_block);
    if (sums != nullptr) sums_.finish(kernel_.module(), sums);
  }

 private:
  TileKernel kernel_;
  BlockSums sums_;
};

}  // namespace whorl::cuda
