// These tests check that viscosity and drag are integrated exactly, however stiff they are.
#include "tests/support/direct_step.hpp"
#include "tests/support/simulation.hpp"

namespace whorl::damping_test {
namespace {

/// The rate at which `u` loses energy.
double loss_rate(const Problem& problem, const Spectrum& u) {
  double sum = 0;
  for (const auto& mode : u) sum += 2 * decay_rate(problem, mode.first) * energy({mode});
  return sum;
}

using Decay = MachineTest<>;

TEST_P(Decay, EachModeDecaysAtTheSumOfItsViscousHyperviscousAndDragRates) {
  const Grid grid = uneven_box({12, 10, 11});
  const Damping damping{.viscosity = 0.01,
                        .hyperviscosity = 2e-5,
                        .drag = 0.7,
                        .hyperviscosity_order = 3,
                        .drag_order = 1};
  const Problem problem{grid, NavierStokes{damping}};
  const Spectrum jets = random_jets(grid);
  TestSimulation flow(backend(), problem);
  flow.set(jets);

  const double drag = loss_rate({grid, NavierStokes{{.drag = 0.7, .drag_order = 1}}}, jets);
  EXPECT_NEAR(flow.mean("drag") / drag, 1, 1e-14);
  EXPECT_NEAR(flow.mean("dissipation") / (loss_rate(problem, jets) - drag), 1, 1e-14);

  flow.advance(1, 5);
  EXPECT_LT(relative_error(flow.get(), decayed(problem, jets, 1)), 1e-14);
}

TEST_P(Decay, TheMeanStaysAsItStartsEvenUnderDrag) {
  const Problem problem{uneven_box({12, 10, 11}), NavierStokes{{.viscosity = 0.02, .drag = 0.5}}};
  Spectrum start = random_flow(problem.grid);
  const Amplitude mean{0.3, -0.2, 0.1};
  start[{0, 0, 0}] = mean;
  TestSimulation flow(backend(), problem);
  flow.set(start);
  flow.advance(0.5, 10);
  EXPECT_EQ(flow.get().at({0, 0, 0}), mean);
}

TEST_P(Decay, AStepFarLongerThanTheDecayTimesNeitherOverflowsNorDividesZeroByZero) {
  // Rate times dt runs from below 1 in the longest waves to 10^25 in the shortest.
  const Damping stiff{.viscosity = 1, .hyperviscosity = 1, .hyperviscosity_order = 16};
  for (const Scheme scheme : {Scheme::rk4, Scheme::rk3, Scheme::etdrk4}) {
    const Problem problem{uneven_box({12, 10, 11}), NavierStokes{stiff}, scheme};
    const Spectrum start = random_flow(problem.grid);
    TestSimulation flow(backend(), problem);
    flow.set(start);
    EXPECT_TRUE(flow->step(0.1).finite);
    EXPECT_LT(relative_error(flow.get(), direct_step(problem, start, 0.1)), 1e-14);
  }
}

TEST_P(Decay, AutoTakesRk4UpToTheLimitOfStiffnessAndEtdrk4BeyondIt) {
  const Grid grid = uneven_box({12, 10, 11}, Truncation::sphere);
  const Boussinesq fluid{{{.viscosity = 0.02}}, 0.5, 2};
  const Problem automatic{grid, fluid};
  double fastest = 0;
  for (const auto& mode : random_flow(grid)) {
    fastest = std::max(fastest, decay_rate(automatic, mode.first, 1));
  }

  TestSimulation flow(backend(), automatic);
  flow.set_fields(random_fields(automatic));
  for (const auto& [stiffness, scheme] :
       {std::pair(1.499, Scheme::rk4), std::pair(1.501, Scheme::etdrk4),
        std::pair(0.3, Scheme::rk4), std::pair(2.0, Scheme::etdrk4)}) {
    const FieldSet expected =
        direct_step({grid, fluid, scheme}, flow.fields(), stiffness / fastest);
    EXPECT_EQ(flow->step(stiffness / fastest).scheme, scheme);
    for (std::size_t field = 0; field < expected.size(); ++field) {
      EXPECT_LT(relative_error(flow.fields()[field], expected[field]), 1e-14) << stiffness;
    }
  }
}

TEST_P(Decay, Etdrk4BooksAllThatAFreeDecayLosesAtAnyStiffness) {
  for (const Damping damping : {Damping{.viscosity = 0.3}, Damping{.viscosity = 30},
                                Damping{.hyperviscosity = 1, .hyperviscosity_order = 16}}) {
    const Problem problem{uneven_box({12, 10, 11}), NavierStokes{damping}, Scheme::etdrk4};
    const Spectrum jets = random_jets(problem.grid);
    TestSimulation flow(backend(), problem);
    flow.set(jets);
    EXPECT_NEAR(flow.advance(0.1, 1) / (energy(jets) - energy(decayed(problem, jets, 0.1))), 1,
                1e-13);
  }
}

TEST_P(Decay, SinglePrecisionKeepsRatesAndSumsInDouble) {
  // Here k^16 passes 10^55 and nu_h is 10^-55: neither is within single precision's range.
  const Grid grid{{12, 10, 11}, {0.005, 0.007, 0.004}};
  const Problem problem{grid, NavierStokes{{.hyperviscosity = 1e-55, .hyperviscosity_order = 8}},
                        Scheme::rk4, Precision::float32};
  TestSimulation flow(backend(), problem);
  flow.set(random_flow(grid));
  const Spectrum rounded = flow.get();
  EXPECT_NEAR(flow.mean("kinetic_energy") / energy(rounded), 1, 1e-13);
  EXPECT_NEAR(flow.mean("dissipation") / loss_rate(problem, rounded), 1, 1e-13);

  // Weak, so that the step is short for the flow and long for the decay.
  const Spectrum jets = added({}, 1e-3, random_jets(grid));
  const Spectrum expected = decayed(problem, jets, 0.1);
  ASSERT_GT(relative_error(expected, jets), 0.3);
  flow.set(jets);
  flow.advance(0.1, 2);
  EXPECT_LT(relative_error(flow.get(), expected), 1e-6);
}

INSTANTIATE_TEST_SUITE_P(, Decay, testing::ValuesIn(machines), testing::PrintToStringParamName());

}  // namespace
}  // namespace whorl::damping_test
