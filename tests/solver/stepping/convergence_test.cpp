// These tests measure the order at which errors fall with the time step, and print that order.
#include <iostream>

#include "core/error.hpp"
#include "tests/support/simulation.hpp"

namespace whorl::convergence_test {
namespace {

struct Case {
  Machine machine;
  Scheme scheme;
  int order;

  friend std::ostream& operator<<(std::ostream& out, const Case& c) {
    return out << name_of(c.scheme) << "_" << c.machine;
  }
};

/// From the errors with some step, and with half of it.
double measured_order(const char* what, double coarse, double fine) {
  const double order = std::log2(std::abs(coarse / fine));
  std::cout << fmt::format("[ MEASURED ] {}: {:.2e}, then {:.2e}: order {:.2f}\n", what, coarse,
                           fine, order);
  return order;
}

class Convergence : public MachineTest<Case> {
 protected:
  static constexpr double duration = 0.5;
  static constexpr int steps = 32;
  static constexpr double leeway = 0.15;
  static constexpr Damping damped{.viscosity = 0.02, .hyperviscosity = 1e-3, .drag = 0.1};

  TestSimulation simulation(const Damping& damping) const {
    return {backend(), {grid, NavierStokes{damping}, GetParam().scheme}};
  }

  Grid grid = uneven_box({12, 10, 11});
  /// Its own curl makes it helical.
  Spectrum start = added(random_flow(grid), 0.1, curl_of(grid, random_flow(grid)));
};

TEST_P(Convergence, TheFieldConvergesAtTheSchemesOrder) {
  TestSimulation flow = simulation(damped);
  const auto solution = [&](int count) {
    flow.set(start);
    flow.advance(duration, count);
    return flow.get();
  };
  const Spectrum exact = solution(16 * steps);
  EXPECT_NEAR(measured_order("field", relative_error(solution(steps), exact),
                             relative_error(solution(2 * steps), exact)),
              GetParam().order, leeway);
}

TEST_P(Convergence, InviscidEnergyAndHelicityAreConservedToTheSchemesOrder) {
  TestSimulation flow = simulation({});
  for (const char* invariant : {"kinetic_energy", "helicity"}) {
    const auto drift = [&](int count) {
      flow.set(start);
      const double before = flow.mean(invariant);
      EXPECT_EQ(flow.advance(duration, count), 0);
      return flow.mean(invariant) / before - 1;
    };
    EXPECT_GT(measured_order(invariant, drift(steps), drift(2 * steps)), GetParam().order - leeway);
  }
}

TEST_P(Convergence, TheEnergyLostEqualsTheEnergyDissipatedToTheSchemesOrder) {
  TestSimulation flow = simulation(damped);
  const auto residual = [&](int count) {
    flow.set(start);
    const double dissipated = flow.advance(duration, count);
    return dissipated / (energy(start) - energy(flow.get())) - 1;
  };
  EXPECT_GT(measured_order("budget", residual(steps), residual(2 * steps)),
            GetParam().order - leeway);
}

// A GPU runs the same programs for rk4 and rk3, which differ only in their coefficients.
INSTANTIATE_TEST_SUITE_P(, Convergence,
                         testing::Values(Case{Machine::cpu, Scheme::rk4, 4},
                                         Case{Machine::cpu, Scheme::rk3, 3},
                                         Case{Machine::cpu, Scheme::etdrk4, 4},
                                         Case{Machine::gpu_fused, Scheme::etdrk4, 4},
                                         Case{Machine::gpu_callbacks, Scheme::rk4, 4},
                                         Case{Machine::gpu_plain, Scheme::rk3, 3}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace whorl::convergence_test
