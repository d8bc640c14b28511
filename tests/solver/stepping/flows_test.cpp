// These tests compare the classic flows with their formulas, an exact solution and a published one.
#include "physics/flows.hpp"

#include <iostream>

#include "core/error.hpp"
#include "tests/support/simulation.hpp"

namespace whorl::flows_test {
namespace {

using std::cos;
using std::sin;

/// `formula` takes coordinates that run to 2 pi `periods` across the box.
template <class Formula>
void expect_values(const Spectrum& u, int periods, const Formula& formula) {
  const Grid grid = uneven_box({7, 9, 11});
  double squared_error = 0;
  for_each_point(grid, [&](std::array<int, 3> i) {
    const auto angle = [&](int axis) { return 2 * pi * periods * i.at(axis) / grid.n[axis]; };
    const Triple expected = formula(angle(0), angle(1), angle(2));
    const Triple actual = value_at(grid, u, i);
    for (int c = 0; c < 3; ++c) squared_error += std::pow(actual.at(c) - expected.at(c), 2);
  });
  EXPECT_LT(std::sqrt(squared_error / static_cast<double>(grid.points())), 1e-14);
}

TEST(Waves, OfTaylorGreenSumToItsFormula) {
  expect_values(spectrum_of(TaylorGreen{1.5, 2}), 2, [](double x, double y, double z) {
    return Triple{1.5 * sin(x) * cos(y) * cos(z), -1.5 * cos(x) * sin(y) * cos(z), 0};
  });
}

TEST(Waves, OfAbcSumToItsFormula) {
  expect_values(spectrum_of(Abc{{1, 0.7, 0.4}, 2}), 2, [](double x, double y, double z) {
    return Triple{sin(z) + 0.4 * cos(y), 0.7 * sin(x) + cos(z), 0.4 * sin(y) + 0.7 * cos(x)};
  });
}

using Flows = MachineTest<>;

/// Its vorticity is k u, so u x curl u vanishes, and it decays as exp(-nu k^2 t).
TEST_P(Flows, AnAbcFlowDecaysAtTheExactRate) {
  const Spectrum start = spectrum_of(Abc{{1, 0.7, 0.4}, 2});
  TestSimulation flow(backend(), {{{12, 10, 11}}, NavierStokes{{.viscosity = 0.1}}});
  flow.set(start);
  flow.advance(1, 20);

  const double factor = std::exp(-0.1 * 4);
  EXPECT_LT(relative_error(flow.get(), added({}, factor, start)), 1e-14);
  const double u2 = (1 + 0.7 * 0.7 + 0.4 * 0.4) * factor * factor;
  EXPECT_NEAR(flow.mean("kinetic_energy"), u2 / 2, 1e-14);
  EXPECT_NEAR(flow.mean("helicity"), 2 * u2, 1e-14);
}

/// The figures are from the 512^3 spectral run of van Rees, Leonard, Pullin and Koumoutsakos
/// (2011), J. Comput. Phys. 230. Until t = 1 the flow is smooth enough for 64^3.
TEST_P(Flows, TaylorGreenAtReynolds1600MatchesThePublishedEnergyAndEnstrophy) {
  constexpr std::array<Triple, 4> published{{{0.25, 0.12488261286, 0.377095379803},
                                             {0.5, 0.124763794961, 0.384195461625},
                                             {0.75, 0.124641933178, 0.396655227257},
                                             {1, 0.124515267367, 0.415054960369}}};
  TestSimulation flow(backend(), {{{64, 64, 64}}, NavierStokes{{.viscosity = 1.0 / 1600}}});
  flow.set(spectrum_of(TaylorGreen{}));
  for (const auto& [time, kinetic_energy, enstrophy] : published) {
    flow.advance(0.25, 10);
    const double energy_error = flow.mean("kinetic_energy") / kinetic_energy - 1;
    const double enstrophy_error = flow.mean("enstrophy") / enstrophy - 1;
    std::cout << fmt::format("[ MEASURED ] t = {}: energy off by {:.1e}, enstrophy by {:.1e}\n",
                             time, energy_error, enstrophy_error);
    EXPECT_NEAR(energy_error, 0, 1e-7);
    EXPECT_NEAR(enstrophy_error, 0, 1e-7);
  }
}

INSTANTIATE_TEST_SUITE_P(, Flows, testing::ValuesIn(machines), testing::PrintToStringParamName());

}  // namespace
}  // namespace whorl::flows_test
