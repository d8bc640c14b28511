#pragma once

#include "solver/host/host.hpp"

namespace whorl {

/// The CPU's back end, for a test to replace a few members of.
class ForwardingBackend : public Backend {
 public:
  bool is_host() const override { return true; }
  Memory allocate(std::size_t bytes) override { return host_->allocate(bytes); }
  Memory allocate_staging(std::size_t bytes) override { return host_->allocate_staging(bytes); }
  std::size_t peak_bytes() const override { return host_->peak_bytes(); }
  void zero(void* memory, std::size_t bytes) override {
    synchronize();
    host_->zero(memory, bytes);
  }
  void copy(const void* from, void* to, std::size_t bytes) override {
    synchronize();
    host_->copy(from, to, bytes);
  }
  void synchronize() override {}

  std::unique_ptr<InversePass> inverse_pass(const PassShape& shape, const Load& sample,
                                            const SelfTestBuffers& buffers) override {
    return host_->inverse_pass(shape, sample, buffers);
  }
  std::unique_ptr<ForwardPass> forward_pass(const PassShape& shape, const Store& sample,
                                            const SelfTestBuffers& buffers) override {
    return host_->forward_pass(shape, sample, buffers);
  }
  std::unique_ptr<RealSpaceProduct> real_space_product(const ProductRows& product,
                                                       const SelfTestBuffers& buffers) override {
    return host_->real_space_product(product, buffers);
  }
  std::unique_ptr<PlaneProduct> plane_product(const ProductPlanes& work, PlaneProduct& separate,
                                              const SelfTestBuffers& buffers) override {
    return host_->plane_product(work, separate, buffers);
  }
  std::unique_ptr<SpectralUpdate> spectral_update(const PassShape& shape, const ModeKernel& sample,
                                                  DenseFields dense,
                                                  const SelfTestBuffers& buffers) override {
    return host_->spectral_update(shape, sample, dense, buffers);
  }
  std::unique_ptr<RealPass> real_pass(const RowsToReal& rows,
                                      const SelfTestBuffers& buffers) override {
    return host_->real_pass(rows, buffers);
  }
  std::unique_ptr<Loop> loop(Extent extent, const LoopKernel& sample) override {
    return host_->loop(extent, sample);
  }
  std::unique_ptr<BinnedReduction> binned_reduction(Extent extent, int bins,
                                                    const BinnedKernel& sample) override {
    return host_->binned_reduction(extent, bins, sample);
  }
  std::unique_ptr<BoxTransform> box_transform(Precision precision, Vec3<int> n) override {
    return host_->box_transform(precision, n);
  }

 private:
  std::unique_ptr<Backend> host_ = host::make_backend();
};

/// The same, but the solver treats its memory as one that the host cannot address, like a GPU's.
class OutOfReach : public ForwardingBackend {
 public:
  bool is_host() const override { return false; }
};

}  // namespace whorl
