// These tests run a GPU's kernel for whole planes, on one slab or on two, and compare it with one
// rank of the CPU.
#include <algorithm>

#include "solver/cuda/cuda.hpp"
#include "solver/host/host.hpp"
#include "tests/support/gpu_models.hpp"
#include "tests/support/plane_cases.hpp"
#include "tests/support/simulation.hpp"

namespace whorl::planes_test {
namespace {

class Planes : public BackendTest {
 protected:
  void SetUp() override {
    const auto is_other = [](const cuda::Gpu& gpu) {
      return gpu.architecture != h100.architecture;
    };
    if (std::ranges::any_of(cuda::find_gpus().gpus, is_other)) {
      GTEST_SKIP() << "the grids are chosen for the L2 cache of an H100";
    }
    use(Machine::gpu_fused);
  }

  void expect_the_step_of_the_cpu(const Problem& problem) const {
    const Communicator world = Communicator::world();
    const auto cpu = host::make_backend();
    TestSimulation expected(*cpu, problem);
    TestSimulation actual(backend(), problem, {world, {world.size(), 1}, plane_case_chunk_points});
    actual->profile().set_sampling(true);

    const auto step = [start = random_flow(problem.grid)](TestSimulation& flow) {
      flow.set(start);
      return flow->adaptive_step([](double rate) { return 1 / rate; }).dt;
    };
    EXPECT_NEAR(step(actual) / step(expected), 1, 1e-12);
    EXPECT_LT(relative_error(actual.get(), expected.get()), 1e-12);
    EXPECT_GT(actual->profile().seconds().at(static_cast<std::size_t>(Phase::planes)), 0);
  }
};

TEST_F(Planes, AStepAgreesWithTheCpu_gpu_fused) {
  expect_the_step_of_the_cpu(plane_case(Truncation::cube));
}

TEST_F(Planes, AStepWithPhaseShiftsAgreesWithTheCpu_gpu_fused) {
  expect_the_step_of_the_cpu(plane_case(Truncation::phase_shift));
}

}  // namespace
}  // namespace whorl::planes_test
