// These tests check that a solver announces every transform before it plans the first, and which
// programs a GPU would then compile. Nothing is compiled.
#include <gmock/gmock.h>

#include <set>

#include "solver/backend/placeholder.hpp"
#include "solver/cuda/programs.hpp"
#include "tests/support/forwarding_backend.hpp"
#include "tests/support/simulation.hpp"

namespace whorl::compile_ahead_test {
namespace {

using testing::UnorderedElementsAre;

/// The CPU's back end, which answers `compile_ahead` as a GPU's does. It fails the test if a
/// transform is planned whose programs have not been announced.
class Announced final : public ForwardingBackend {
 public:
  explicit Announced(TransformPath path) : path_(path) {}

  int announcements() const { return announcements_; }
  std::set<std::string> files() const {
    std::set<std::string> names;
    for (const cuda::Program& program : programs_) names.insert(program.file);
    return names;
  }

  void compile_ahead(const std::function<void()>& make_plans) override {
    ++announcements_;
    is_ahead_ = true;
    make_plans();
    is_ahead_ = false;
  }

  std::unique_ptr<InversePass> inverse_pass(const PassShape& shape, const Load& sample,
                                            const SelfTestBuffers& buffers) override {
    need(programs_of(path_, cuda::inverse_batch(shape, sample),
                     cuda::fused_kernel(shape, sample, {})));
    return is_ahead_ ? placeholder() : ForwardingBackend::inverse_pass(shape, sample, buffers);
  }
  std::unique_ptr<ForwardPass> forward_pass(const PassShape& shape, const Store& sample,
                                            const SelfTestBuffers& buffers) override {
    need(programs_of(path_, cuda::forward_batch(shape, sample),
                     cuda::fused_kernel(shape, sample, {})));
    return is_ahead_ ? placeholder() : ForwardingBackend::forward_pass(shape, sample, buffers);
  }
  std::unique_ptr<RealSpaceProduct> real_space_product(const ProductRows& product,
                                                       const SelfTestBuffers& buffers) override {
    need(programs_of(path_, product, cuda::fused_kernel(product, {})));
    return is_ahead_ ? placeholder() : ForwardingBackend::real_space_product(product, buffers);
  }
  std::unique_ptr<SpectralUpdate> spectral_update(const PassShape& shape, const ModeKernel& sample,
                                                  DenseFields dense,
                                                  const SelfTestBuffers& buffers) override {
    const auto programs = programs_of(path_, shape, sample, cuda::fused_kernel(shape, sample, {}));
    if (programs.empty()) return nullptr;
    need(programs);
    return is_ahead_ ? placeholder()
                     : ForwardingBackend::spectral_update(shape, sample, dense, buffers);
  }
  std::unique_ptr<RealPass> real_pass(const RowsToReal& rows,
                                      const SelfTestBuffers& buffers) override {
    need(programs_of(path_, cuda::to_real_batch(rows)));
    return is_ahead_ ? placeholder() : ForwardingBackend::real_pass(rows, buffers);
  }

 private:
  static std::unique_ptr<Placeholder> placeholder() { return std::make_unique<Placeholder>(); }

  void need(const std::vector<cuda::Program>& programs) {
    if (is_ahead_) programs_.insert(programs.begin(), programs.end());
    for (const cuda::Program& program : programs) {
      EXPECT_TRUE(programs_.contains(program)) << program.file;
    }
  }

  TransformPath path_;
  bool is_ahead_ = false;
  int announcements_ = 0;
  std::set<cuda::Program> programs_;
};

Problem with_a_scalar() {
  Problem problem{uneven_box({20, 15, 12}), HallMhd{}};
  problem.scalars = {{"dye", {}}};
  return problem;
}

std::set<std::string> files_on(TransformPath path) {
  Announced backend(path);
  const TestSimulation flow(backend, with_a_scalar());
  EXPECT_EQ(backend.announcements(), 1);
  return backend.files();
}

TEST(CompileAhead, ASolverAnnouncesThePathThatItTakesAndItsReferenceAllAtOnce) {
  EXPECT_THAT(files_on(TransformPath::plain),
              UnorderedElementsAre("load_kernel.cu", "store_kernel.cu", "peak_kernel.cu"));
  EXPECT_THAT(files_on(TransformPath::callbacks),
              UnorderedElementsAre("load_kernel.cu", "store_kernel.cu", "peak_kernel.cu",
                                   "load_callback.cu", "store_callback.cu"));
  EXPECT_THAT(files_on(TransformPath::automatic),
              UnorderedElementsAre("load_kernel.cu", "store_kernel.cu", "peak_kernel.cu",
                                   "fused_forward.cu", "fused_product.cu", "fused_inverse.cu",
                                   "fused_update.cu", "plain_update.cu"));
}

TEST(CompileAhead, NoPlaceholderIsKeptByTheStepTheSamplingOrTheDiagnostics) {
  const auto results_on = [](Backend& backend) {
    TestSimulation flow(backend, with_a_scalar());
    flow.add_samples([](int component, std::array<int, 3> i) {
      return uniform(hash_of(component, i[0], i[1], i[2]));
    });
    flow->constrain();
    flow->step(0.01);
    return std::pair(flow->diagnostics().spectra(0).values, flow->diagnostics().profiles().values);
  };
  Announced announced(TransformPath::automatic);
  EXPECT_EQ(results_on(announced), results_on(*host::make_backend()));
}

}  // namespace
}  // namespace whorl::compile_ahead_test
