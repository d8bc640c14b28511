// These tests check what a step reports to its caller.
#include <limits>

#include "tests/support/simulation.hpp"

namespace whorl::step_test {
namespace {

/// The largest sum of |u_i| / dx_i over the first `axes` axes.
double crossing_rate(const Grid& grid, const Spectrum& u, int axes) {
  double peak = 0;
  for_each_point(grid, [&](std::array<int, 3> i) {
    const Triple velocity = value_at(grid, u, i);
    double rate = 0;
    for (int axis = 0; axis < axes; ++axis) {
      rate += std::abs(velocity.at(axis)) / (grid.length[axis] / grid.n[axis]);
    }
    peak = std::max(peak, rate);
  });
  return peak;
}

double reciprocal(double rate) { return 1 / rate; }

constexpr NavierStokes fluid{{.viscosity = 0.02}};

using Steps = MachineTest<>;

TEST_P(Steps, AnAdaptiveStepIsTheFixedStepThatItsRuleMakesOfTheCrossingRate) {
  const Grid grid = uneven_box({12, 10, 11});
  TestSimulation flow(backend(), {grid, fluid}, {.chunk_points = Index{12} * 10 * 4});
  // Each flow is weaker than the last, so that a peak left over from before would show.
  for (const unsigned seed : {1U, 2U, 4U}) {
    const Spectrum start = added({}, 1.0 / seed, random_flow(grid, seed));
    flow.set(start);
    const double dt = flow->adaptive_step(reciprocal).dt;
    EXPECT_NEAR(dt * crossing_rate(grid, start, 3), 1, 1e-14);

    const Spectrum adaptive = flow.get();
    flow.set(start);
    flow->step(dt);
    EXPECT_EQ(relative_error(flow.get(), adaptive), 0);
  }
}

TEST_P(Steps, TheCrossingRateLeavesOutAnAxisThatRetainsOnlyTheMean) {
  const Grid grid = uneven_box({12, 10, 3});
  const Spectrum start = random_flow(grid);
  TestSimulation flow(backend(), {grid, fluid});
  flow.set(start);
  EXPECT_NEAR(flow->adaptive_step(reciprocal).dt * crossing_rate(grid, start, 2), 1, 1e-14);
}

TEST_P(Steps, AFieldThatIsNotFiniteIsReported) {
  using Limits = std::numeric_limits<double>;
  const Grid grid = uneven_box({12, 10, 11});
  const Spectrum sound = random_flow(grid);
  TestSimulation flow(backend(), {grid, fluid});
  // The last is finite, but its square is not.
  for (const double poison : {Limits::quiet_NaN(), Limits::infinity(), 1e200}) {
    Spectrum spoiled = sound;
    spoiled.at({2, -1, 3})[1] = poison;
    flow.set(spoiled);
    EXPECT_FALSE(flow->step(0.01).finite) << poison;
    flow.set(spoiled);
    EXPECT_FALSE(flow->adaptive_step([](double /*rate*/) { return 0.01; }).finite) << poison;
  }
  flow.set(sound);
  EXPECT_TRUE(flow->step(0.01).finite) << "nothing but the state outlives a step";
}

INSTANTIATE_TEST_SUITE_P(, Steps, testing::ValuesIn(machines), testing::PrintToStringParamName());

}  // namespace
}  // namespace whorl::step_test
