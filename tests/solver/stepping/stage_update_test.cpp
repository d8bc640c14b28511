// A CPU fuses the spectral update with the forward and inverse z transforms, a tile at a time. A
// GPU with callbacks runs the three separately. These tests check that both ways agree.
#include "solver/host/host.hpp"
#include "tests/support/simulation.hpp"

namespace whorl::stage_update_test {
namespace {

void expect_the_same_either_way(const Problem& problem) {
  const auto evolve = [&](bool fuses) {
    const auto backend = host::make_backend({.fuses = fuses});
    TestSimulation flow(*backend, problem);
    flow.set_fields(random_fields(problem));
    const double dissipated = flow.advance(0.02, 2);
    return std::pair(flow.fields(), dissipated);
  };
  const auto fused = evolve(true);
  const auto apart = evolve(false);
  for (std::size_t field = 0; field < apart.first.size(); ++field) {
    EXPECT_LT(relative_error(fused.first[field], apart.first[field]), 1e-14) << field;
  }
  EXPECT_NEAR(fused.second / apart.second, 1, 1e-14);
}

void expect_the_same_for_every_set_and_scheme(const Grid& grid) {
  const NavierStokes flow{{.viscosity = 0.05}};
  const std::vector<NamedScalar> scalars{{"dye", {0.02}}, {"salt", {0.03, {1, 0, 2}}}};
  for (const Scheme scheme : {Scheme::rk4, Scheme::rk3, Scheme::etdrk4}) {
    if (!can_dealias(scheme, grid.truncation)) continue;
    for (const Equations& equations : {Equations{flow}, Equations{HallMhd{{flow, 0.02}, 0.1}},
                                       Equations{Boussinesq{flow, 0.02, 3}}}) {
      expect_the_same_either_way({grid, equations, scheme});
      expect_the_same_either_way({grid, equations, scheme, Precision::float64, scalars});
    }
  }
}

TEST(StageUpdate, IsTheSameFusedAsInSeparatePasses) {
  expect_the_same_for_every_set_and_scheme(uneven_box({12, 10, 9}, Truncation::sphere));
}

/// The longer rows have enough modes for the CPU to update several at once.
TEST(StageUpdate, IsTheSameFusedAsInSeparatePassesOnShiftedGrids) {
  expect_the_same_for_every_set_and_scheme(uneven_box({21, 7, 6}, Truncation::phase_shift));
  expect_the_same_for_every_set_and_scheme(uneven_box({21, 6, 7}, Truncation::phase_shift_exact));
}

TEST(RanksStageUpdate, AllTakeSeparatePassesIfOneMust_cpu) {
  const Communicator world = Communicator::world();
  const Problem problem{uneven_box({12, 22, 9}), NavierStokes{{.viscosity = 0.05}}};
  const auto evolve = [&](bool fuses, const Sharing& sharing) {
    const auto backend = host::make_backend({.fuses = fuses});
    TestSimulation flow(*backend, problem, sharing);
    flow.set(random_flow(problem.grid));
    flow.advance(0.02, 2);
    return flow.get();
  };
  EXPECT_LT(relative_error(evolve(!world.is_root(), {world, {world.size(), 1}}), evolve(true, {})),
            1e-14);
}

}  // namespace
}  // namespace whorl::stage_update_test
