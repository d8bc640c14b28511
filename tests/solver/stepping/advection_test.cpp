// These tests compare the nonlinear term with a direct convolution and with the textbook solver.
#include "core/error.hpp"
#include "solver/reference/textbook.hpp"
#include "tests/support/direct_step.hpp"
#include "tests/support/simulation.hpp"

namespace whorl::advection_test {
namespace {

constexpr NavierStokes fluid{{.viscosity = 0.02}};
/// Long enough for advection to change a random flow by tens of per cent.
constexpr double dt = 0.1;

struct Case {
  Machine machine;
  Vec3<int> n;
  Truncation truncation = Truncation::cube;
  Scheme scheme = Scheme::rk4;
  Precision precision = Precision::float64;

  friend std::ostream& operator<<(std::ostream& out, const Case& c) {
    return out << fmt::format("{}x{}x{}_{}_{}_{}_", c.n[0], c.n[1], c.n[2],
                              test_name_of(c.truncation), name_of(c.scheme), name_of(c.precision))
               << c.machine;
  }
};

std::vector<Case> cases() {
  // Each axis has every length from 9 to 14, and so every parity with every remainder by 3.
  constexpr std::array<Vec3<int>, 6> sizes{
      {{9, 10, 11}, {10, 11, 12}, {11, 12, 13}, {12, 13, 14}, {13, 14, 9}, {14, 9, 10}}};
  std::vector<Case> all;
  for (const Machine machine : machines) {
    for (int size = 0; size < 6; ++size) {
      for (int variant = 0; variant < 4; ++variant) {
        // A GPU takes seconds to plan, so it gets one variant of each size.
        if (machine != Machine::cpu && variant != size % 4) continue;
        all.push_back({machine, sizes.at(size),
                       variant % 2 == 0 ? Truncation::cube : Truncation::sphere,
                       variant / 2 == 0 ? Scheme::rk4 : Scheme::rk3});
      }
    }
    all.push_back({machine, {32, 15, 1}});  // its rows of 11 modes are padded
    all.push_back({machine, {12, 10, 11}, Truncation::sphere, Scheme::rk4, Precision::float32});
  }
  for (const Vec3<int> n : {Vec3<int>{1, 12, 10}, {12, 1, 10}, {2, 9, 10}, {13, 3, 7}}) {
    all.push_back({Machine::cpu, n});
    all.push_back({Machine::cpu, n, Truncation::phase_shift_exact});
  }
  // The first has modes on the edge of the sphere, which would alias around two axes.
  all.push_back({Machine::cpu, {9, 9, 9}, Truncation::phase_shift_exact});
  all.push_back({Machine::cpu, {32, 15, 1}, Truncation::phase_shift_exact, Scheme::rk3});
  all.push_back({Machine::cpu, {32, 15, 1}, Truncation::half});
  return all;
}

using Convolution = MachineTest<Case>;

TEST_P(Convolution, AStepEqualsOneBuiltOnTheDirectSumOverTriads) {
  const Case& c = GetParam();
  const Problem problem{uneven_box(c.n, c.truncation), fluid, c.scheme, c.precision};
  const Spectrum start = random_flow(problem.grid);
  const Spectrum expected = direct_step(problem, start, dt);
  ASSERT_GT(relative_error(decayed(problem, start, dt), expected), 0.05);

  TestSimulation flow(backend(), problem);
  flow.set(start);
  flow->step(dt);
  EXPECT_LT(relative_error(flow.get(), expected), c.precision == Precision::float64 ? 1e-14 : 1e-6);
}

INSTANTIATE_TEST_SUITE_P(, Convolution, testing::ValuesIn(cases()),
                         testing::PrintToStringParamName());

using Advection = MachineTest<>;

TEST_P(Advection, TheTextbookSolverAgreesWithThePrunedOne) {
  const Problem problem{uneven_box({32, 18, 15}, Truncation::sphere), fluid};
  const Spectrum start = random_flow(problem.grid);
  TestSimulation pruned(backend(), problem);
  const auto textbook = make_textbook(backend(), problem, pruned->state().layout());
  pruned.set(start);
  write_modes(*textbook, start);
  for (int step = 0; step < 2; ++step) {
    pruned->step(dt / 2);
    textbook->step(dt / 2);
  }
  EXPECT_GT(relative_error(pruned.get(), decayed(problem, start, dt)), 0.05);
  EXPECT_LT(relative_error(read_modes(*textbook), pruned.get()), 1e-14);
}

TEST_P(Advection, ChunksWithTheLastPartlyFilledGiveTheSameAsOneChunk) {
  const Problem problem{uneven_box({12, 10, 11}), fluid};
  TestSimulation whole(backend(), problem);
  TestSimulation chunked(backend(), problem, {.chunk_points = Index{12} * 10 * 4});
  ASSERT_EQ(whole->state().layout().chunk_planes, 11);
  ASSERT_EQ(chunked->state().layout().chunk_planes, 4);

  for (TestSimulation* flow : {&whole, &chunked}) {
    flow->set(random_flow(problem.grid));
    flow->advance(2 * dt, 2);
  }
  EXPECT_LT(relative_error(chunked.get(), whole.get()), 1e-14);
}

INSTANTIATE_TEST_SUITE_P(, Advection, testing::ValuesIn(machines),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace whorl::advection_test
