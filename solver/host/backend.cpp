// Implements the CPU back end, which makes the plans of passes.hpp, rows.hpp and loops.hpp.
#include <array>

#include "solver/backend/memory_counter.hpp"
#include "solver/host/loops.hpp"
#include "solver/host/passes.hpp"
#include "solver/host/rows.hpp"
#include "solver/host/team.hpp"

namespace whorl::host {
namespace {

template <class Real>
class FftwBoxTransform final : public BoxTransform {
 public:
  FftwBoxTransform(Backend& backend, Vec3<int> n) {
    const Buffer<Complex<Real>> modes(backend, Index{n[0] / 2 + 1} * n[1] * n[2]);
    const Buffer<Real> points(backend, Index{n[0]} * n[1] * n[2]);
    const std::array lengths{n[2], n[1], n[0]};
    inverse_ = {{lengths, 1, 0, 0, FFTW_MEASURE}, modes.data(), points.data()};
    forward_ = {{lengths, 1, 0, 0, FFTW_MEASURE}, points.data(), modes.data()};
    // FFTW's wisdom from these timings would otherwise steer later plans, and change their
    // round-off.
    fftw_forget_wisdom();
    fftwf_forget_wisdom();
  }

  void inverse(void* modes, void* points) override {
    inverse_.run(static_cast<Complex<Real>*>(modes), static_cast<Real*>(points));
  }
  void forward(void* points, void* modes) override {
    forward_.run(static_cast<Real*>(points), static_cast<Complex<Real>*>(modes));
  }

 private:
  FftwPlan<Real> inverse_, forward_;
};

template <class Interface, template <class> class Plan, class... Args>
std::unique_ptr<Interface> make_plan(Precision precision, Backend& backend, const Args&... args) {
  if (precision == Precision::float32) return std::make_unique<Plan<float>>(backend, args...);
  return std::make_unique<Plan<double>>(backend, args...);
}

class HostBackend final : public Backend {
 public:
  explicit HostBackend(bool fuses) : fuses_(fuses) {}

  bool is_host() const override { return true; }
  Memory allocate(std::size_t bytes) override {
    return memory_counter_.track(host::allocate(bytes), bytes);
  }
  Memory allocate_staging(std::size_t bytes) override { return allocate(bytes); }
  std::size_t peak_bytes() const override { return memory_counter_.peak(); }
  void zero(void* memory, std::size_t bytes) override { zero_bytes(memory, bytes); }
  void copy(const void* from, void* to, std::size_t bytes) override { copy_bytes(from, to, bytes); }
  void synchronize() override {}

  std::unique_ptr<InversePass> inverse_pass(const PassShape& shape, const Load& /*sample*/,
                                            const SelfTestBuffers& /*buffers*/) override {
    return make_plan<InversePass, TiledPass>(shape.precision, *this, shape, FFTW_BACKWARD);
  }
  std::unique_ptr<ForwardPass> forward_pass(const PassShape& shape, const Store& /*sample*/,
                                            const SelfTestBuffers& /*buffers*/) override {
    return make_plan<ForwardPass, TiledPass>(shape.precision, *this, shape, FFTW_FORWARD);
  }
  std::unique_ptr<RealSpaceProduct> real_space_product(
      const ProductRows& product, const SelfTestBuffers& /*buffers*/) override {
    return make_plan<RealSpaceProduct, RowProduct>(product.precision, *this, product);
  }
  std::unique_ptr<SpectralUpdate> spectral_update(const PassShape& shape, const ModeKernel& sample,
                                                  DenseFields /*dense*/,
                                                  const SelfTestBuffers& /*buffers*/) override {
    if (!fuses_) return nullptr;
    return make_plan<SpectralUpdate, TiledSpectralUpdate>(shape.precision, *this, shape, sample);
  }
  std::unique_ptr<RealPass> real_pass(const RowsToReal& rows,
                                      const SelfTestBuffers& /*buffers*/) override {
    return make_plan<RealPass, RowRealPass>(rows.precision, *this, rows);
  }
  std::unique_ptr<Loop> loop(Extent extent, const LoopKernel& /*sample*/) override {
    return std::make_unique<RowLoop>(extent);
  }
  std::unique_ptr<BinnedReduction> binned_reduction(Extent extent, int bins,
                                                    const BinnedKernel& sample) override {
    return std::make_unique<RowReduction>(extent, bins, sample);
  }
  std::unique_ptr<BoxTransform> box_transform(Precision precision, Vec3<int> n) override {
    return make_plan<BoxTransform, FftwBoxTransform>(precision, *this, n);
  }

 private:
  bool fuses_;
  MemoryCounter memory_counter_;
};

}  // namespace

std::string libraries() {
  return fmt::format("{}, {}", team_library(), static_cast<const char*>(fftw_version));
}

std::unique_ptr<Backend> make_backend(bool fuses) { return std::make_unique<HostBackend>(fuses); }

}  // namespace whorl::host
