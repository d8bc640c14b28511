#include <array>
#include <cstring>

#include "solver/backend/memory_counter.hpp"
#include "solver/host/loops.hpp"
#include "solver/host/passes.hpp"
#include "solver/host/rows.hpp"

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
    // What was measured would otherwise steer later plans, and change their round-off.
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
    return ledger_.track(host::allocate(bytes), bytes);
  }
  Memory allocate_staging(std::size_t bytes) override { return allocate(bytes); }
  std::size_t peak_bytes() const override { return ledger_.peak(); }
  void zero(void* memory, std::size_t bytes) override { std::memset(memory, 0, bytes); }
  void copy(const void* from, void* to, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }
  void synchronize() override {}

  std::unique_ptr<InversePass> inverse_pass(const PassShape& shape, const Load& /*sample*/,
                                            const Trial& /*trial*/) override {
    return make_plan<InversePass, TiledPass>(shape.precision, *this, shape, FFTW_BACKWARD);
  }
  std::unique_ptr<ForwardPass> forward_pass(const PassShape& shape, const Store& /*sample*/,
                                            const Trial& /*trial*/) override {
    return make_plan<ForwardPass, TiledPass>(shape.precision, *this, shape, FFTW_FORWARD);
  }
  std::unique_ptr<TurnAround> turn_around(const Turn& turn, const Trial& /*trial*/) override {
    return make_plan<TurnAround, RowTurnAround>(turn.precision, *this, turn);
  }
  std::unique_ptr<SpectralTurn> spectral_turn(const PassShape& shape, const ModeBody& sample,
                                              DenseFields /*dense*/,
                                              const Trial& /*trial*/) override {
    if (!fuses_) return nullptr;
    return make_plan<SpectralTurn, TiledSpectralTurn>(shape.precision, *this, shape, sample);
  }
  std::unique_ptr<RealPass> real_pass(const RowsToReal& rows, const Trial& /*trial*/) override {
    return make_plan<RealPass, RowRealPass>(rows.precision, *this, rows);
  }
  std::unique_ptr<Loop> loop(Extent extent, const LoopBody& /*sample*/) override {
    return std::make_unique<RowLoop>(extent);
  }
  std::unique_ptr<Tally> tally(Extent extent, int bins, const TallyBody& sample) override {
    return std::make_unique<RowTally>(extent, bins, sample);
  }
  std::unique_ptr<BoxTransform> box_transform(Precision precision, Vec3<int> n) override {
    return make_plan<BoxTransform, FftwBoxTransform>(precision, *this, n);
  }

 private:
  bool fuses_;
  MemoryLedger ledger_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(bool fuses) { return std::make_unique<HostBackend>(fuses); }

}  // namespace whorl::host
