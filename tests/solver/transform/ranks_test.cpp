// Every arrangement of the ranks that this runs on gives what one rank of the CPU gives.
#include <gmock/gmock.h>

#include <limits>

#include "core/error.hpp"
#include "core/mpi_session.hpp"
#include "core/stored_modes.hpp"
#include "solver/host/host.hpp"
#include "tests/support/simulation.hpp"

namespace whorl::ranks_test {
namespace {

struct Case {
  Machine machine;
  Vec3<int> n;
  Truncation truncation = Truncation::cube;
  Scheme scheme = Scheme::rk4;

  friend std::ostream& operator<<(std::ostream& out, const Case& c) {
    return out << fmt::format("{}x{}x{}_{}_", c.n[0], c.n[1], c.n[2], test_name_of(c.truncation))
               << c.machine;
  }
};

std::vector<Case> cases() {
  // On 7 ranks, this leaves each with one plane, or with one column of modes.
  std::vector<Case> all{{Machine::cpu, {19, 21, 7}, Truncation::sphere, Scheme::rk3}};
  all.push_back({Machine::cpu, {20, 19, 45}});  // in more batches than are held at a time
  all.push_back({Machine::cpu, {22, 19, 9}, Truncation::sphere, Scheme::etdrk4});
  all.push_back({Machine::cpu, {14, 15, 9}, Truncation::phase_shift_exact, Scheme::rk3});
  all.push_back({Machine::cpu, {21, 16, 1}, Truncation::phase_shift, Scheme::etdrk4});
  for (const Machine machine : machines) {
    all.push_back({machine, {15, 14, 8}, Truncation::phase_shift});
    all.push_back({machine, {32, 20, 11}});
    all.push_back({machine, {32, 23, 1}});
  }
  return all;
}

/// What a short run from sampled noise has to show.
struct Outcome {
  Spectrum start, end;
  std::vector<double> numbers;
};

Outcome run(TestSimulation& flow) {
  Outcome outcome;
  const auto note = [&](const std::vector<double>& values) {
    outcome.numbers.insert(outcome.numbers.end(), values.begin(), values.end());
  };
  const Truncated energies = flow.add_samples([](int component, std::array<int, 3> i) {
    return uniform(hash_of(component, i[0], i[1], i[2]));
  });
  note({energies.sampled, energies.retained});
  note(flow->constrain());
  outcome.start = flow.get();
  for (int i = 0; i < 2; ++i) {
    const Step step = flow->adaptive_step([](double rate) { return 1 / rate; }, {.step = i});
    note({step.dt, step.budgets.at(0).dissipated});
  }
  note(flow->means(0).named);
  outcome.end = flow.get();
  return outcome;
}

bool notices_a_nan_on_one_rank(TestSimulation& flow) {
  flow.set({{ModeNumbers{5, 2, 0}, Amplitude{std::numeric_limits<double>::quiet_NaN()}}});
  return !flow->step(0.01).finite;
}

using Ranks = MachineTest<Case>;

TEST_P(Ranks, EveryArrangementAgreesWithOneRank) {
  const Case& c = GetParam();
  const Problem problem{uneven_box(c.n, c.truncation), NavierStokes{{.viscosity = 0.02}}, c.scheme};
  const auto cpu = host::make_backend();
  TestSimulation alone(*cpu, problem);
  const Outcome expected = run(alone);

  const Communicator world = Communicator::world();
  for (int p = 1; p <= std::min(world.size(), c.n[2]); ++p) {
    if (world.size() % p != 0) continue;
    const int q = world.size() / p;
    SCOPED_TRACE(fmt::format("on {} x {} ranks", p, q));
    check_ranks(problem.grid, {p, q}, world.size());
    const Index three_planes = Index{3} * c.n[0] * ceil_div(c.n[1], q);
    TestSimulation shared(backend(), problem, {world, {p, q}, three_planes});

    const Outcome actual = run(shared);
    EXPECT_LT(relative_error(actual.start, expected.start), 1e-12);
    EXPECT_LT(relative_error(actual.end, expected.end), 1e-12);
    EXPECT_THAT(actual.numbers, testing::Pointwise(testing::DoubleNear(1e-12), expected.numbers));
    EXPECT_TRUE(notices_a_nan_on_one_rank(shared));
  }
}

/// Rings of one place and of three, with pieces that end in the middle of an element.
TEST_P(Ranks, NoTransportAndNoSizeOfMessageChangesABit) {
  const Case& c = GetParam();
  const Problem problem{uneven_box(c.n, c.truncation), NavierStokes{{.viscosity = 0.02}}, c.scheme};
  std::vector<Transport> transports{{true, 1000, 1}, {true, 3001, 3}, {true, 2000, 99, 2000}};
  if (backend().is_host() || MpiSession::is_cuda_aware()) transports.push_back({false, 1001, 2});

  const Communicator world = Communicator::world();
  const int q = c.n[2] == 1 || world.size() == 5            ? world.size()
                : world.size() % 2 == 0 && world.size() > 2 ? 2
                                                            : 1;
  Sharing sharing{world, {world.size() / q, q}, 1};
  TestSimulation usual(backend(), problem, sharing);
  const Outcome expected = run(usual);
  for (const Transport& transport : transports) {
    sharing.transport = transport;
    TestSimulation other(backend(), problem, sharing);
    const Outcome actual = run(other);
    EXPECT_EQ(actual.end, expected.end);
    EXPECT_EQ(actual.numbers, expected.numbers);
  }
}

INSTANTIATE_TEST_SUITE_P(, Ranks, testing::ValuesIn(cases()), testing::PrintToStringParamName());

using RanksOutsideTheSphere = MachineTest<Case>;

/// The last of 2 x 2 or 2 x 3 ranks has mx = 2 and |my| = 1, and 9 ((2 / 5)^2 + (1 / 3)^2) is 2.44.
TEST_P(RanksOutsideTheSphere, HaveNoModesAndStillTakeTheirPart) {
  const Case& c = GetParam();
  const Communicator world = Communicator::world();
  if (world.size() != 4 && world.size() != 6) GTEST_SKIP() << "it needs four or six ranks";
  const Problem problem{uneven_box(c.n, c.truncation), NavierStokes{{.viscosity = 0.02}}, c.scheme};
  const auto cpu = host::make_backend();
  TestSimulation alone(*cpu, problem);
  TestSimulation shared(backend(), problem, {world, {2, world.size() / 2}, 1});
  const StoredModes stored(problem.grid, shared->state().layout());
  EXPECT_EQ(stored.field_size() == 0, world.rank() == world.size() - 1);

  const auto run_with_spectra = [](TestSimulation& flow) {
    Outcome outcome = run(flow);
    for (const std::vector<double>& values : flow->diagnostics().spectra(0).values) {
      outcome.numbers.insert(outcome.numbers.end(), values.begin(), values.end());
    }
    return outcome;
  };
  const Outcome expected = run_with_spectra(alone);
  const Outcome actual = run_with_spectra(shared);
  EXPECT_LT(relative_error(actual.end, expected.end), 1e-12);
  EXPECT_THAT(actual.numbers, testing::Pointwise(testing::DoubleNear(1e-12), expected.numbers));
}

std::vector<Case> corner_cases() {
  std::vector<Case> all{{Machine::cpu, {5, 3, 8}, Truncation::phase_shift}};
  for (const Machine machine : machines) {
    all.push_back({machine, {5, 3, 8}, Truncation::phase_shift_exact});
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(, RanksOutsideTheSphere, testing::ValuesIn(corner_cases()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace whorl::ranks_test
