// These tests check that the state holds only retained, real and solenoidal fields, and that sums
// over its modes equal means over real space.
#include "solver/host/host.hpp"
#include "tests/support/direct_step.hpp"
#include "tests/support/simulation.hpp"

namespace whorl::state_test {
namespace {

/// `u` with something in its mx = 0 plane that no real field has.
Spectrum with_imaginary_part(const Grid& grid, const Spectrum& u) {
  Spectrum plane = random_flow(grid, 2);
  std::erase_if(plane, [](const auto& mode) { return mode.first[0] > 0; });
  return added(u, {0, 1}, plane);
}

class State : public MachineTest<> {
 protected:
  Grid grid = uneven_box({12, 10, 11}, Truncation::sphere);
  Problem problem{grid, NavierStokes{{.viscosity = 0.02}}};
  /// Has every mode that the grid's points can carry, short of the Nyquist ones.
  Spectrum wide = random_field(uneven_box({16, 13, 16}));
};

TEST_P(State, SamplesAreTruncatedAndAddedToWhatIsThere) {
  TestSimulation flow(backend(), problem, {.chunk_points = Index{12} * 10 * 4});
  const Spectrum before = random_flow(grid, 2);
  flow.set(before);
  const Truncated energies = flow.add_samples(
      [&](int component, std::array<int, 3> i) { return value_at(grid, wide, i).at(component); });

  const Spectrum kept = truncated(grid, wide);
  EXPECT_LT(relative_error(flow.get(), added(before, 1, kept)), 1e-14);
  EXPECT_NEAR(energies.sampled, energy(wide), 1e-14);
  EXPECT_NEAR(energies.retained, energy(kept), 1e-14);
}

TEST_P(State, ConstrainingLeavesTheRetainedRealSolenoidalPart) {
  const Spectrum kept = truncated(grid, wide);
  const Spectrum expected = projected(grid, kept);
  TestSimulation flow(backend(), problem);
  flow.set(with_imaginary_part(grid, wide));
  const std::vector<double> removed = flow->constrain();

  EXPECT_TRUE(is_hermitian(flow.get()));
  EXPECT_LT(relative_error(flow.get(), expected), 1e-14);
  ASSERT_EQ(removed.size(), 1);
  EXPECT_NEAR(removed[0], energy(kept) - energy(expected), 1e-15);
}

TEST_P(State, AStepRemovesAPartThatIsNotHermitian) {
  const Spectrum real = random_flow(grid);
  TestSimulation flow(backend(), problem);
  flow.set(with_imaginary_part(grid, real));
  ASSERT_FALSE(is_hermitian(flow.get()));
  flow->step(0.1);

  EXPECT_TRUE(is_hermitian(flow.get()));
  EXPECT_LT(relative_error(flow.get(), direct_step(problem, real, 0.1)), 1e-14);
}

TEST_P(State, SumsOverModesEqualMeansOverRealSpace) {
  const Spectrum u = random_flow(grid);
  const Spectrum vorticity = curl_of(grid, u);
  const auto mean_product = [&](const Spectrum& a, const Spectrum& b) {
    double sum = 0;
    for_each_point(grid, [&](std::array<int, 3> i) {
      const Triple left = value_at(grid, a, i);
      const Triple right = value_at(grid, b, i);
      sum += left[0] * right[0] + left[1] * right[1] + left[2] * right[2];
    });
    return sum / (12 * 10 * 11);
  };
  TestSimulation flow(backend(), problem);
  flow.set(u);

  const double enstrophy = mean_product(vorticity, vorticity) / 2;
  EXPECT_NEAR(flow.mean("kinetic_energy"), mean_product(u, u) / 2, 1e-14);
  EXPECT_NEAR(flow.mean("helicity"), mean_product(u, vorticity), 1e-14);
  EXPECT_NEAR(flow.mean("enstrophy") / enstrophy, 1, 1e-14);
  EXPECT_NEAR(flow.mean("dissipation") / (2 * 0.02 * enstrophy), 1, 1e-14);
}

INSTANTIATE_TEST_SUITE_P(, State, testing::ValuesIn(machines), testing::PrintToStringParamName());

TEST(Samples, GoToTheComponentThatIsNamed) {
  const auto backend = host::make_backend();
  TestSimulation flow(*backend, {uneven_box({6, 5, 4}), NavierStokes{}});
  const PointSource two = [](Range /*z*/, Range /*y*/, std::span<double> values) {
    std::ranges::fill(values, 2);
  };
  flow->add_samples(1, {&two, 1});
  EXPECT_LT(relative_error(flow.get(), {{ModeNumbers{}, Amplitude{0, 2, 0}}}), 1e-15);
}

}  // namespace
}  // namespace whorl::state_test
