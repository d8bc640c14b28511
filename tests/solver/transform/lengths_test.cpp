// cuFFT picks its kernels by length: one or several, by radices or by Bluestein's algorithm. The
// fused kernels' tilings vary as much. Each kind is tried on each axis of a thin box, against one
// rank of the CPU.
#include <iostream>

#include "core/error.hpp"
#include "solver/host/host.hpp"
#include "tests/support/simulation.hpp"

namespace whorl::lengths_test {
namespace {

struct Case {
  Machine machine;
  int axis, length;
  Precision precision = Precision::float64;
  Truncation truncation = Truncation::cube;

  friend std::ostream& operator<<(std::ostream& out, const Case& c) {
    return out << fmt::format("{}{}_{}_{}_", "xyz"[c.axis], c.length, test_name_of(c.truncation),
                              name_of(c.precision))
               << c.machine;
  }
};

std::vector<Case> cases() {
  std::vector<Case> all;
  for (const Machine machine : {Machine::cpu, Machine::gpu_fused, Machine::gpu_callbacks}) {
    for (int axis = 0; axis < 3; ++axis) {
      for (const int length : {1, 30, 63, 96, 131, 405, 500, 1024, 2048}) {
        all.push_back({machine, axis, length});
      }
      for (const int length : {131, 1024}) {
        all.push_back({machine, axis, length, Precision::float32});
      }
      all.push_back(
          {machine, axis, axis == 2 ? 360 : 448, Precision::float64, Truncation::phase_shift});
    }
  }
  return all;
}

using Lengths = MachineTest<Case>;

TEST_P(Lengths, AStepAgreesWithOneRankOfTheCpu) {
  const Case& c = GetParam();
  const Communicator world = Communicator::world();
  Grid grid = uneven_box({10, 9, 8}, c.truncation);
  grid.n[c.axis] = c.length;
  if (world.size() == 1 && c.machine == Machine::cpu) GTEST_SKIP() << "it would be the same run";
  if (world.size() > 1 && grid.n[1] == 1) GTEST_SKIP() << "both splits need more than one y";

  Problem problem{grid, NavierStokes{{.viscosity = 1e-4}}};
  const auto cpu = host::make_backend();
  TestSimulation expected(*cpu, problem);
  problem.precision = c.precision;
  TestSimulation actual(backend(), problem,
                        {world, choose_ranks(grid, world.size(), world.size())});

  const auto step = [start = random_flow(grid)](TestSimulation& flow) {
    flow.set(start);
    return flow->adaptive_step([](double rate) { return 1 / rate; }).dt;
  };
  const double tolerance = c.precision == Precision::float64 ? 1e-12 : 2e-6;
  EXPECT_NEAR(step(actual) / step(expected), 1, tolerance);
  const double error = relative_error(actual.get(), expected.get());
  if (world.is_root()) std::cout << fmt::format("[ MEASURED ] off by {:.1e}\n", error);
  EXPECT_LT(error, tolerance);
}

INSTANTIATE_TEST_SUITE_P(, Lengths, testing::ValuesIn(cases()), testing::PrintToStringParamName());

}  // namespace
}  // namespace whorl::lengths_test
