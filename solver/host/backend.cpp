// Implements the CPU back end. Its transforms are those of simd/ where the length allows, and
// otherwise those of fftw/.
#include <array>

#include "solver/backend/lengths.hpp"
#include "solver/backend/memory_counter.hpp"
#include "solver/host/fftw/passes.hpp"
#include "solver/host/fftw/rows.hpp"
#include "solver/host/loops.hpp"
#include "solver/host/simd/passes.hpp"
#include "solver/host/simd/planes.hpp"
#include "solver/host/simd/product.hpp"
#include "solver/host/simd/real_pass.hpp"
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
  explicit HostBackend(Options options) : options_(options) {}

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
    return pass<InversePass>(shape, fused::inverse);
  }
  std::unique_ptr<ForwardPass> forward_pass(const PassShape& shape, const Store& /*sample*/,
                                            const SelfTestBuffers& /*buffers*/) override {
    return pass<ForwardPass>(shape, fused::forward);
  }
  std::unique_ptr<RealSpaceProduct> real_space_product(
      const ProductRows& product, const SelfTestBuffers& /*buffers*/) override {
    // A kernel without inputs samples a field, and needs its points in order.
    if (has_own_fft(product.length) && product.map.n_inputs() > 0) {
      return make_plan<RealSpaceProduct, simd::Product>(product.precision, *this, product);
    }
    return make_plan<RealSpaceProduct, FftwProduct>(product.precision, *this, product);
  }
  std::unique_ptr<PlaneProduct> plane_product(const ProductPlanes& work, PlaneProduct& /*separate*/,
                                              const SelfTestBuffers& /*buffers*/) override {
    if (!options_.fuses || !has_own_fft(work.along_x.length) || !has_own_fft(work.along_y.length)) {
      return nullptr;
    }
    return with_real(work.along_y.precision,
                     [&]<class Real>(Real) -> std::unique_ptr<PlaneProduct> {
                       if (!simd::Planes<Real>::suits(work)) return nullptr;
                       return std::make_unique<simd::Planes<Real>>(*this, work);
                     });
  }
  std::unique_ptr<SpectralUpdate> spectral_update(const PassShape& shape, const ModeKernel& sample,
                                                  DenseFields /*dense*/,
                                                  const SelfTestBuffers& /*buffers*/) override {
    // A tile of short lines has too few modes to repay the overhead of an interpreted kernel.
    constexpr int shortest_for_interpreter = 16;
    const bool is_interpreted = sample.type().second != nullptr;
    if (!options_.fuses || (is_interpreted && shape.length < shortest_for_interpreter)) {
      return nullptr;
    }
    if (has_own_fft(shape.length)) {
      return make_plan<SpectralUpdate, simd::Update>(shape.precision, *this, shape, sample);
    }
    return make_plan<SpectralUpdate, FftwSpectralUpdate>(shape.precision, *this, shape, sample);
  }
  std::unique_ptr<RealPass> real_pass(const RowsToReal& rows,
                                      const SelfTestBuffers& /*buffers*/) override {
    const bool is_vectorised =
        has_own_fft(rows.length) && with_real(rows.precision, [&]<class Real>(Real) {
          return simd::ToRealRows<Real>::suits(rows);
        });
    if (is_vectorised) return make_plan<RealPass, simd::ToRealRows>(rows.precision, *this, rows);
    return make_plan<RealPass, FftwRealPass>(rows.precision, *this, rows);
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
  bool has_own_fft(int length) const { return !options_.always_fftw && is_fast_length(length); }

  template <class Interface>
  std::unique_ptr<Interface> pass(const PassShape& shape, int sign) {
    static_assert(fused::forward == FFTW_FORWARD && fused::inverse == FFTW_BACKWARD);
    return has_own_fft(shape.length)
               ? make_plan<Interface, simd::Pass>(shape.precision, *this, shape, sign)
               : make_plan<Interface, FftwPass>(shape.precision, *this, shape, sign);
  }

  Options options_;
  MemoryCounter memory_counter_;
};

}  // namespace

std::string libraries() {
  std::string vectors = fmt::format("{} vectors", name_of(instruction_set()));
  if (instruction_set() != best_of_processor()) {
    vectors += fmt::format(" (WHORL_SIMD rules out {})", name_of(best_of_processor()));
  }
  return fmt::format("{}, {}, {}", vectors, team_library(), static_cast<const char*>(fftw_version));
}

std::unique_ptr<Backend> make_backend(Options options) {
  return std::make_unique<HostBackend>(options);
}

}  // namespace whorl::host
