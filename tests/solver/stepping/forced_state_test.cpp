// A force proportional to the field also amplifies what real space cannot see: a part that is not
// Hermitian, or a divergence. Neither may outlive a step, nor grow back from round-off.
#include <iostream>
#include <limits>

#include "core/error.hpp"
#include "tests/support/simulation.hpp"

namespace whorl::forced_state_test {
namespace {

struct Case {
  Machine machine;
  Precision precision;
  bool is_magnetic;

  friend std::ostream& operator<<(std::ostream& out, const Case& c) {
    return out << (c.is_magnetic ? "mhd_" : "navier_stokes_") << name_of(c.precision) << "_"
               << c.machine;
  }
};

/// Every field is forced, a passive scalar among them, and starts with both faults planted.
class ForcedState : public MachineTest<Case> {
 protected:
  static constexpr double power = 1;
  static constexpr NavierStokes fluid{{.viscosity = 0.05}};

  TestSimulation spoiled_simulation() const {
    TestSimulation flow(backend(), problem);
    FieldSet fields = random_fields(problem);
    std::vector<Force> forces;
    for (int f = 0; f < std::ssize(fields); ++f) {
      const bool is_vector = f < n_vectors;
      // Times i, a real field's mx = 0 plane is anti-Hermitian, and its divergence is still there.
      fields[f] =
          added(fields[f], {0, 0.5}, is_vector ? random_field(grid, 7) : random_scalar(grid, 7));
      fields[f].erase(ModeNumbers{});
      const ForcedBand band{power, {0.5, 2}, {}, {}, {is_vector, Axes::all()}};
      forces.push_back({f, ConstantPower{band}});
    }
    flow.set_fields(fields);
    flow->set_forces(forces, {});
    return flow;
  }

  /// The largest share of a vector that is a gradient.
  double gradient_part(const FieldSet& fields) const {
    double worst = 0;
    for (int f = 0; f < n_vectors; ++f) {
      const double part = relative_error(fields[f], projected(grid, fields[f]));
      if (std::isnan(part) || part > worst) worst = part;
    }
    return worst;
  }

  Grid grid = uneven_box({8, 9, 8});
  int n_vectors = GetParam().is_magnetic ? 2 : 1;
  Problem problem{grid,
                  GetParam().is_magnetic ? Equations(Mhd{fluid, 0.07}) : Equations(fluid),
                  Scheme::rk4,
                  GetParam().precision,
                  {{"dye", {0.06}}}};
  double round_off = 4 * (GetParam().precision == Precision::float64
                              ? std::numeric_limits<double>::epsilon()
                              : double{std::numeric_limits<float>::epsilon()});
};

TEST_P(ForcedState, AStepRemovesADivergenceAndAPartThatIsNotHermitian) {
  TestSimulation flow = spoiled_simulation();
  ASSERT_TRUE(std::ranges::none_of(flow.fields(), is_hermitian));
  ASSERT_GT(gradient_part(flow.fields()), 0.1);

  EXPECT_TRUE(flow->step(0.05).finite);
  EXPECT_TRUE(std::ranges::all_of(flow.fields(), is_hermitian));
  EXPECT_LT(gradient_part(flow.fields()), round_off);
}

using LongForcedRun = ForcedState;

TEST_P(LongForcedRun, StaysHermitianAndFreeOfDivergenceForHundredsOfTurnoverTimes) {
  TestSimulation flow = spoiled_simulation();
  Instant now;
  double worst = 0;
  double injected = 0;
  // In a turnover time, the rms velocity crosses the box.
  for (double turnovers = 0; turnovers < 300;) {
    ASSERT_LT(now.step, 100'000) << "the flow has died away";
    const double before = now.time;
    for (int i = 0; i < 50; ++i) {
      const Step step =
          flow->adaptive_step([](double rate) { return std::min(1 / rate, 0.2); }, now);
      ASSERT_TRUE(step.finite) << "at step " << now.step;
      injected += step.budgets.at(0).injected;
      now = {now.step + 1, now.time + step.dt};
    }
    const FieldSet fields = flow.fields();
    ASSERT_TRUE(std::ranges::all_of(fields, is_hermitian)) << "at step " << now.step;
    ASSERT_LT(gradient_part(fields), round_off) << "at step " << now.step;
    worst = std::max(worst, gradient_part(fields));
    turnovers += (now.time - before) * std::sqrt(2 * energy(fields[0])) / grid.length[0];
  }
  EXPECT_NEAR(injected / (power * now.time), 1, 1000 * round_off);
  std::cout << fmt::format("[ MEASURED ] {} steps to t = {:.0f}: gradient part at most {:.1e}\n",
                           now.step, now.time, worst);
}

std::vector<Case> cases(bool with_gpu) {
  std::vector<Case> all;
  for (const Precision precision : {Precision::float64, Precision::float32}) {
    all.push_back({Machine::cpu, precision, false});
    for (const Machine machine : machines) {
      if (with_gpu || machine == Machine::cpu) all.push_back({machine, precision, true});
    }
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(, ForcedState, testing::ValuesIn(cases(true)),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, LongForcedRun, testing::ValuesIn(cases(false)),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace whorl::forced_state_test
