// These tests check the shifts of `phase-shift`, the aliases that they leave, and how fast those
// vanish as the time step falls. equations_test.cpp has single steps of every equation set.
#include <gmock/gmock.h>

#include <iostream>
#include <set>

#include "core/error.hpp"
#include "solver/host/host.hpp"
#include "solver/problem/phase_shifts.hpp"
#include "tests/support/direct_step.hpp"
#include "tests/support/simulation.hpp"

namespace whorl::phase_shift_test {
namespace {

Problem problem_with(Truncation truncation, Scheme scheme = Scheme::rk4) {
  return {uneven_box({9, 10, 8}, truncation), NavierStokes{{.viscosity = 0.02}}, scheme};
}

TEST(PhaseShifts, AreSixthsOfACellAndHalfACellMoreInEverySecondStep) {
  constexpr std::array sixths{0, 1, 4, 3};
  std::set<double> offsets;
  for (const Index first : {Index{0}, Index{2}, Index{4}, Index{1} << 33}) {
    for (int axis = 0; axis < 3; ++axis) {
      const double offset = shift_of_stage(first, 0)[axis];
      offsets.insert(offset);
      for (int stage = 0; stage < 4; ++stage) {
        EXPECT_NEAR(shift_of_stage(first, stage)[axis] - offset, sixths.at(stage) / 6.0, 1e-15);
        EXPECT_NEAR(shift_of_stage(first + 1, stage)[axis] - offset, sixths.at(stage) / 6.0 + 0.5,
                    1e-15);
      }
    }
  }
  EXPECT_EQ(offsets.size(), 4 * 3) << "each pair of steps has its own offset on each axis";
}

/// An alias has the phase exp(2 pi i d). The mean of 4096 random phases is about 1 / 64.
TEST(PhaseShifts, HaveOffsetsThatFavourNoPhase) {
  constexpr int pairs = 4096;
  for (int axis = 0; axis < 3; ++axis) {
    for (const int harmonic : {1, 2}) {
      std::complex<double> sum;
      for (Index pair = 0; pair < pairs; ++pair) {
        sum += std::polar(1.0, 2 * pi * harmonic * shift_of_stage(2 * pair, 0)[axis]);
      }
      EXPECT_LT(std::abs(sum) / pairs, 3.0 / 64);
    }
  }
}

TEST(PhaseShifts, AStepHasTheAliasesOfItsOwnShiftsAndOfNoOthers) {
  constexpr double dt = 0.1;
  constexpr Index step = 6;
  const Problem problem = problem_with(Truncation::phase_shift);
  const FieldSet start = random_fields(problem);
  const auto backend = host::make_backend();
  TestSimulation flow(*backend, problem);
  flow.set_fields(start);
  flow->step(dt, {.step = step});
  const auto error_with = [&](const StageShifts& shifts) {
    return relative_error(flow.get(), direct_step(problem, start, dt, shifts).front());
  };

  StageShifts opposite = shifts_of_step(step);
  for (Vec3<double>& shift : opposite) shift = -1.0 * shift;
  const double without_aliases = error_with({});
  EXPECT_LT(error_with(shifts_of_step(step)), 1e-14);
  EXPECT_GT(without_aliases, 1e-3);
  EXPECT_GT(error_with(shifts_of_step(step + 1)), 1e-3);
  EXPECT_GT(error_with(opposite), 1e-3);
  EXPECT_GT(error_with(StageShifts(4)), 5 * without_aliases) << "with no shifts";
}

TEST(PhaseShifts, AreRefusedWithRk3) {
  const auto backend = host::make_backend();
  EXPECT_THAT(
      [&] { TestSimulation(*backend, problem_with(Truncation::phase_shift, Scheme::rk3)); },
      testing::ThrowsMessage<BadInput>(testing::HasSubstr("rk3 cannot be used with phase-shift")));
}

/// Compares `phase-shift` with `phase-shift-exact` in the very same steps, so that the difference
/// is the aliasing alone. It is random, so the order is taken over a wide range of steps.
class AliasingError : public testing::TestWithParam<Scheme> {
 protected:
  static constexpr double duration = 0.5;

  /// `dt_of(signal rate, fineness)` must be inversely proportional to the fineness.
  template <class Rule>
  double order_with(const Rule& dt_of) const {
    const auto backend = host::make_backend();
    const Problem problem = problem_with(Truncation::phase_shift, GetParam());
    TestSimulation shifted(*backend, problem);
    TestSimulation exact(*backend, problem_with(Truncation::phase_shift_exact, GetParam()));
    const auto error = [&](int fineness) {
      shifted.set(random_flow(problem.grid));
      exact.set(random_flow(problem.grid));
      // A last step without its partner would leave an error of its own.
      for (Instant now; now.time < duration * (1 - 1e-9) || now.step % 2 == 1; ++now.step) {
        const double dt =
            shifted->adaptive_step([&](double rate) { return dt_of(rate, fineness); }, now).dt;
        exact->step(dt, now);
        now.time += dt;
      }
      return relative_error(shifted.get(), exact.get());
    };
    const double coarse = error(1);
    const double fine = error(32);
    const double order = std::log2(coarse / fine) / 5;
    std::cout << fmt::format("[ MEASURED ] {:.2e}, then {:.2e}: order {:.2f}\n", coarse, fine,
                             order);
    EXPECT_GT(fine, 1e-12) << "it is not round-off";
    return order;
  }
};

/// A pair of steps cancels the aliases themselves up to dt^3. It leaves part of the alias of an
/// alias, of order dt^2, with a random phase. Over 1 / dt pairs, that adds up to dt^1.5.
TEST_P(AliasingError, FallsAsThePowerThreeHalvesOfAFixedStep) {
  EXPECT_GT(order_with([](double /*rate*/, int fineness) { return duration / 8 / fineness; }), 1.4);
}

/// The signal rate is taken on the shifted grid, so the two steps of a pair differ by a fraction
/// that depends on their shift, however short they are. They leave that fraction of dt^2, and its
/// phase is not random.
TEST_P(AliasingError, FallsAtLeastInProportionToAnAdaptiveStep) {
  EXPECT_GT(order_with([](double rate, int fineness) { return 0.4 / rate / fineness; }), 1);
}

INSTANTIATE_TEST_SUITE_P(, AliasingError, testing::Values(Scheme::rk4, Scheme::etdrk4),
                         [](const auto& test) { return std::string(name_of(test.param)); });

}  // namespace
}  // namespace whorl::phase_shift_test
