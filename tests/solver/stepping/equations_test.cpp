// These tests compare every equation set with its documented equations, summed over triads, and
// check its signal rate.
#include <iostream>

#include "core/error.hpp"
#include "tests/support/direct_step.hpp"
#include "tests/support/direct_terms.hpp"
#include "tests/support/simulation.hpp"

namespace whorl::equations_test {
namespace {

// No two coefficients are alike, so that a mix-up shows.
constexpr NavierStokes still{{.viscosity = 0.02, .hyperviscosity = 3e-4, .drag = 0.15}};
constexpr NavierStokes rotating{still.damping, {0.3, -0.5, 0.8}};
constexpr NavierStokes set_apart{{.viscosity = 0.02,
                                  .hyperviscosity = 1e-5,
                                  .hyperviscosity_order = 3,
                                  .hyperdiffusivity = 4e-5},
                                 rotating.rotation};
constexpr Mhd magnetised{rotating, 0.03, 7e-4, {0.6, 0.9, -0.4}};
/// It has no linear terms, and b shares the hyperviscosity.
constexpr Mhd unmagnetised{still, 0.03};

struct Physics {
  const char* name;
  Equations equations;
  int n_scalars = 0;
};

constexpr std::array<Physics, 8> all_physics{{
    {"rotating_with_four_scalars", rotating, 4},
    {"mhd", magnetised},
    {"hall_mhd_with_a_scalar", HallMhd{magnetised, 0.12}, 1},
    {"boussinesq", Boussinesq{rotating, 0.04, 2.5}},
    {"mhd_without_linear_terms", unmagnetised},
    {"hall_mhd_without_linear_terms", HallMhd{unmagnetised, 0.12}},
    {"unstable_boussinesq_with_two_scalars", Boussinesq{set_apart, 0.04, -1.5}, 2},
    {"scalars_without_rotation", still, 2},
}};

struct Case {
  Machine machine;
  Physics physics;
  Vec3<int> n;
  Truncation truncation = Truncation::cube;
  Scheme scheme = Scheme::rk4;
  Precision precision = Precision::float64;

  Problem problem() const {
    std::vector<NamedScalar> scalars{{"dye", {0.05, {0.7, -1.1, 0.2}}},
                                     {"smoke", {0.01}},
                                     {"salt", {0, {0, 0, 1.3}}},
                                     {"heat", {0.07, {-0.9, 0.35, 0}}}};
    scalars.resize(physics.n_scalars);
    return {uneven_box(n, truncation), physics.equations, scheme, precision, scalars};
  }

  friend std::ostream& operator<<(std::ostream& out, const Case& c) {
    return out << fmt::format("{}_{}x{}x{}_{}_{}_{}_", c.physics.name, c.n[0], c.n[1], c.n[2],
                              test_name_of(c.truncation), name_of(c.scheme), name_of(c.precision))
               << c.machine;
  }
};

/// Adds the cases of one machine and one member of `all_physics`.
void add_step_cases(std::vector<Case>& all, Machine machine, int set) {
  // Each axis has every remainder by 3.
  constexpr std::array<Vec3<int>, 3> sizes{{{9, 10, 11}, {10, 11, 9}, {8, 12, 7}}};
  const Physics& physics = all_physics.at(set);
  for (int size = 0; size < 3; ++size) {
    // A GPU takes seconds to plan, so it gets one size each of the first five.
    if (machine != Machine::cpu && (set > 4 || size != set % 3)) continue;
    all.push_back({machine, physics, sizes.at(size), Truncation::cube,
                   (set + size) % 3 == 2 ? Scheme::rk3 : Scheme::rk4});
  }
  if (machine == Machine::cpu || set == 2) {
    all.push_back(
        {machine, physics, {12, 10, 11}, Truncation::sphere, Scheme::rk4, Precision::float32});
  }
  if (machine == Machine::cpu || set < 5) {
    all.push_back({machine, physics, sizes.at(set % 3),
                   set % 2 == 0 ? Truncation::cube : Truncation::sphere, Scheme::etdrk4,
                   set == 3 ? Precision::float32 : Precision::float64});
  }
  if (machine == Machine::cpu) {
    all.push_back({machine, physics, {16, 15, 1}, Truncation::sphere});
  }
}

/// Adds the CPU's cases of one member of `all_physics` with phase shifts, and with `half`.
void add_dealiasing_cases(std::vector<Case>& all, int set) {
  constexpr std::array<Vec3<int>, 4> sizes{{{7, 9, 8}, {9, 6, 7}, {16, 11, 1}, {6, 7, 9}}};
  constexpr std::array schemes{Scheme::rk4, Scheme::rk3, Scheme::etdrk4};
  const Physics& physics = all_physics.at(set);
  const auto single_if = [](bool is) { return is ? Precision::float32 : Precision::float64; };
  for (int i = 0; i < 3; ++i) {
    if (set > 3 && i != set % 3) continue;  // the later sets differ only in their coefficients
    all.push_back({Machine::cpu, physics, sizes.at((set + i) % 4), Truncation::phase_shift_exact,
                   schemes.at(i), single_if(set == i + 1)});
  }
  all.push_back({Machine::cpu, physics, sizes.at((set + set / 4) % 4), Truncation::phase_shift,
                 set % 3 == 0 ? Scheme::etdrk4 : Scheme::rk4, single_if(set == 4)});
  if (set > 3) return;
  all.push_back({Machine::cpu, physics, set == 1 ? Vec3<int>{21, 16, 1} : Vec3<int>{12, 13, 9},
                 Truncation::half, schemes.at(set % 3), single_if(set == 3)});
}

/// Adds a GPU's cases with phase shifts. Their lengths have fused kernels, some with a factor of 7.
void add_gpu_dealiasing_cases(std::vector<Case>& all, Machine machine) {
  const Physics& four_scalars = all_physics[0];
  const Physics& hall = all_physics[2];
  all.push_back({machine, hall, {14, 9, 7}, Truncation::phase_shift});
  all.push_back({machine, all_physics[3], {21, 14, 1}, Truncation::phase_shift, Scheme::etdrk4});
  all.push_back({machine, four_scalars, {9, 7, 10}, Truncation::phase_shift_exact, Scheme::rk3});
  all.push_back(
      {machine, hall, {8, 10, 9}, Truncation::phase_shift_exact, Scheme::rk4, Precision::float32});
}

std::vector<Case> step_cases() {
  std::vector<Case> all;
  for (int set = 0; set < std::ssize(all_physics); ++set) add_dealiasing_cases(all, set);
  for (const Machine machine : machines) {
    for (int set = 0; set < std::ssize(all_physics); ++set) add_step_cases(all, machine, set);
    if (machine != Machine::cpu) add_gpu_dealiasing_cases(all, machine);
  }
  return all;
}

using EquationSets = MachineTest<Case>;

/// Under `phase-shift` the sum includes the aliased triads, with the phases of each stage's shift.
TEST_P(EquationSets, AStepEqualsOneBuiltOnTheDirectSumOverTriadsAndKeepsTheMeans) {
  constexpr double dt = 0.05;
  const Problem problem = GetParam().problem();
  TestSimulation flow(backend(), problem);
  flow.set_fields(random_fields(problem));
  const FieldSet start = flow.fields();
  const Instant now{.step = 3};
  const bool has_aliases = problem.grid.truncation == Truncation::phase_shift;
  const FieldSet expected =
      direct_step(problem, start, dt, has_aliases ? shifts_of_step(now.step) : StageShifts{});
  EXPECT_TRUE(flow->step(dt, now).finite);
  const FieldSet actual = flow.fields();

  double worst = 0;
  for (std::size_t f = 0; f < start.size(); ++f) {
    SCOPED_TRACE(describe_equations(problem).fields.at(f).name);
    ASSERT_GT(relative_error(decayed(problem, start[f], dt, f), expected[f]), 0.03);
    ASSERT_NE(start[f].at({0, 0, 0}), Amplitude{});

    const double error = relative_error(actual[f], expected[f]);
    EXPECT_LT(error, problem.precision == Precision::float64 ? 1e-14 : 1e-6);
    EXPECT_EQ(actual[f].at({0, 0, 0}), start[f].at({0, 0, 0}));
    worst = std::max(worst, error);
  }
  std::cout << fmt::format("[ MEASURED ] off by {:.1e}\n", worst);
}

INSTANTIATE_TEST_SUITE_P(, EquationSets, testing::ValuesIn(step_cases()),
                         testing::PrintToStringParamName());

/// The peak over the grid of sum_i (|u_i| + |B_i|) / dx_i, over the active axes, plus d |B| k^2,
/// the frequency there of the shortest whistler.
double magnetic_signal_rate(const Problem& problem, const FieldSet& fields) {
  const Grid& grid = problem.grid;
  const auto* hall = part_of<HallMhd>(problem);
  const Spectrum whole = added(fields[1], 1, uniform_field(part_of<Mhd>(problem)->mean_field));
  double k = 0;
  for (const auto& mode : fields[1]) k = std::max(k, wavenumber(grid, mode.first));

  double peak = 0;
  for_each_point(grid, [&](std::array<int, 3> i) {
    const Triple u = value_at(grid, fields[0], i);
    const Triple b = value_at(grid, whole, i);
    double rate = hall != nullptr ? hall->hall_length * std::hypot(b[0], b[1], b[2]) * k * k : 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (grid.n[axis] <= 3) continue;
      rate += (std::abs(u.at(axis)) + std::abs(b.at(axis))) / (grid.length[axis] / grid.n[axis]);
    }
    peak = std::max(peak, rate);
  });
  return peak;
}

std::vector<Case> rate_cases() {
  std::vector<Case> all;
  for (const Physics& physics : {all_physics[1], all_physics[2]}) {
    for (const Machine machine : machines) all.push_back({machine, physics, {12, 10, 11}});
    all.push_back({Machine::cpu, physics, {12, 10, 3}});
  }
  return all;
}

using SignalRate = MachineTest<Case>;

TEST_P(SignalRate, CountsTheFlowTheAlfvenWaveAndTheWhistler) {
  const Problem problem = GetParam().problem();
  const FieldSet start = random_fields(problem);
  TestSimulation flow(backend(), problem, {.chunk_points = Index{12} * 10 * 4});
  flow.set_fields(start);
  const double dt = flow->adaptive_step([](double rate) { return 1 / rate; }).dt;
  EXPECT_NEAR(dt * magnetic_signal_rate(problem, start), 1, 1e-14);

  const FieldSet adaptive = flow.fields();
  flow.set_fields(start);
  flow->step(dt);
  EXPECT_TRUE(flow.fields() == adaptive) << "taking the peak must not change the step";
}

INSTANTIATE_TEST_SUITE_P(, SignalRate, testing::ValuesIn(rate_cases()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace whorl::equations_test
