// Tests the Voigt model of docs/adding-equations.md, which CMake copies out of that page, against
// the energy budget that the page states. The nonlinear term is a direct sum over triads.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <map>
#include <string_view>

#include "core/decomposition.hpp"
#include "physics/equations.hpp"
#include "physics/navier_stokes.hpp"
#include "solver/backend/mode_table.hpp"
#include "solver/host/host.hpp"
#include "solver/kernels/update_kernels.hpp"
#include "solver/problem/schemes.hpp"
#include "tests/support/spectrum.hpp"
#include "voigt.hpp"

namespace whorl::manual_test {
namespace {

/// This is the example of release 0.1's manual, word for word. Users have written sets like it, so
/// it must keep compiling: do not adapt it to a change in physics/.
namespace release_0_1 {

struct Voigt : NavierStokes {
  static constexpr const char* name = "voigt";

  double alpha = 0;

  constexpr auto inertia(auto k2) const { return 1 + alpha * alpha * k2; }

  template <class Real>
  constexpr Vec3Hat<Real> nonlinear(const Mode<Real>& mode, const Hats<Real, 5>& stress_hat) const {
    return static_cast<Real>(1 / inertia(mode.k2)) * NavierStokes::nonlinear(mode, stress_hat);
  }

  constexpr Array<double, 1> decay(double k2) const { return {damping.rate(k2) / inertia(k2)}; }

  void keys(auto& deck) {
    NavierStokes::keys(deck);
    deck.required(alpha, "alpha", "the length below which inertia grows").at_least(0);
  }
};

}  // namespace release_0_1

static_assert(EquationSet<Voigt, float> && EquationSet<Voigt, double>);
static_assert(EquationSet<release_0_1::Voigt, float> && EquationSet<release_0_1::Voigt, double>);

constexpr double voigt_length = 0.5;
constexpr double round_off = 1e-13;
constexpr Grid box{{7, 10, 8}, {6, 5, 4}};

/// A vector field as its modes, with both signs of mx, so that a box mean is a plain sum.
using Modes = std::map<ModeNumbers, Vec3Hat<double>>;

Modes random_modes(unsigned seed) {
  Modes u;
  for (const auto& [m, amplitude] : random_flow(box, seed)) {
    for (int c = 0; c < 3; ++c) {
      u[m][c] = {amplitude[c].real(), amplitude[c].imag()};
      u[{-m[0], -m[1], -m[2]}][c] = conj(u[m][c]);
    }
  }
  return u;
}

Mode<double> mode_of(ModeNumbers m) {
  const auto [kx, ky, kz] = wavevector(box, m);
  return {{kx, ky, kz}, kx * kx + ky * ky + kz * kz};
}

template <class Set = Voigt>
Set inviscid_set() {
  Set set;
  set.alpha = voigt_length;
  set.rotation = {0.3, -0.2, 0.7};
  return set;
}

Voigt damped_set() {
  Voigt set = inviscid_set();
  set.damping = {.viscosity = 0.03, .hyperviscosity = 0.001, .drag = 0.2};
  return set;
}

/// Returns mode m of the set's products, as a sum over the triads p + q = m. The products P are
/// quadratic, so the modes a and b contribute (P(a + b) - P(a - b)) / 4.
Hats<double, 5> products_at(const auto& set, const Modes& u, ModeNumbers m) {
  const auto products = [&](const Vec3Hat<double>& v) {
    Vec3<std::complex<double>> values;
    for (int c = 0; c < 3; ++c) values[c] = {v[c].re, v[c].im};
    return set.products(values);
  };
  Hats<double, 5> sum{};
  for (const auto& [p, a] : u) {
    const auto q = u.find({m[0] - p[0], m[1] - p[1], m[2] - p[2]});
    if (q == u.end()) continue;
    const auto term = 0.25 * (products(a + q->second) - products(a - q->second));
    for (int i = 0; i < 5; ++i) sum[i] = sum[i] + Complex<double>{term[i].real(), term[i].imag()};
  }
  return sum;
}

/// Adds up du/dt as the solver does: the set's three terms, and the deck's force as it is.
Modes time_derivative(const auto& set, const Modes& u, Modes force = {}) {
  Modes slope;
  for (const auto& [m, u_hat] : u) {
    const Mode<double> mode = mode_of(m);
    if (mode.k2 == 0) continue;
    slope[m] = set.nonlinear(mode, products_at(set, u, m)) + set.linear(mode, u_hat) -
               set.decay(mode.k2)[0] * u_hat + force[m];
  }
  return slope;
}

/// Returns one mode's contribution to a column of series.csv.
double integrand(const auto& set, std::string_view name, ModeNumbers m, const Vec3Hat<double>& v) {
  const auto found = std::ranges::find(set.mean_names, name);
  if (found == set.mean_names.end()) return std::nan("");
  return set.integrands(mode_of(m), v)[static_cast<int>(found - set.mean_names.begin())];
}

double column(const auto& set, std::string_view name, const Modes& u) {
  double sum = 0;
  for (const auto& [m, u_hat] : u) sum += integrand(set, name, m, u_hat);
  return sum;
}

/// Returns a column's time derivative. Columns are quadratic, so a central difference is exact.
double rate_of(const auto& set, std::string_view name, const Modes& u, const Modes& slope) {
  double sum = 0;
  for (const auto& [m, change] : slope) {
    sum += integrand(set, name, m, u.at(m) + change) - integrand(set, name, m, u.at(m) - change);
  }
  return sum / 2;
}

/// Returns <a.b> + length^2 <grad a : grad b>.
double inner_product(const Modes& a, const Modes& b, double length) {
  double sum = 0;
  for (const auto& [m, b_hat] : b) {
    sum += (1 + length * length * mode_of(m).k2) * inner(a.at(m), b_hat);
  }
  return sum;
}

/// With only the stress xy = 3, the force on a wave with kx = 2 is -6i along y. The inertia is 2.
template <class Set, class Real>
Real force_of_a_stress() {
  const Mode<Real> mode{{2, 0, 0}, 4};
  return inviscid_set<Set>().nonlinear(mode, {{{}, {}, {3, 0}, {}, {}}})[1].im;
}

/// With Omega_x = 0.3, the Coriolis force on uy = 10 is -6 along z. The inertia is 2.
template <class Real>
Real coriolis_acceleration() {
  return inviscid_set().linear(Mode<Real>{{2, 0, 0}, 4}, {{{}, {10, 0}, {}}})[2].re;
}

TEST(Manual, TheVoigtModelDividesItsTermsByTheInertiaOnOneModeAndInLanes) {
  EXPECT_EQ((force_of_a_stress<Voigt, double>()), -3);
  EXPECT_TRUE(all_equal(force_of_a_stress<Voigt, Lanes<float, 4>>(), Lanes<float, 4>(-3)));
  EXPECT_EQ(coriolis_acceleration<double>(), -3);
  EXPECT_TRUE(all_equal(coriolis_acceleration<Lanes<float, 4>>(), Lanes<float, 4>(-3)));
}

TEST(Manual, TheVoigtEnergyIsTheKineticEnergyPlusAlphaSquaredTimesTheEnstrophy) {
  const Voigt set = inviscid_set();
  const Modes u = random_modes(1);
  const double voigt_energy = column(set, "voigt_energy", u);
  EXPECT_NEAR(voigt_energy, inner_product(u, u, voigt_length) / 2, round_off);
  EXPECT_NEAR(
      voigt_energy,
      column(set, "kinetic_energy", u) + voigt_length * voigt_length * column(set, "enstrophy", u),
      round_off);
}

TEST(Manual, WithoutViscosityTheVoigtEnergyIsConservedAndTheKineticEnergyIsNot) {
  const Voigt set = inviscid_set();
  const Modes u = random_modes(1);
  const Modes slope = time_derivative(set, u);
  EXPECT_NEAR(rate_of(set, "voigt_energy", u, slope), 0, round_off);
  EXPECT_GT(std::abs(rate_of(set, "kinetic_energy", u, slope)), 1e-4);
}

TEST(Manual, TheVoigtEnergyIsLostToDissipationAndDrag) {
  const Voigt set = damped_set();
  const Modes u = random_modes(1);
  const double loss = column(set, "dissipation", u) + column(set, "drag", u);
  EXPECT_GT(loss, 0.1);
  EXPECT_NEAR(rate_of(set, "voigt_energy", u, time_derivative(set, u)), -loss, round_off);
}

TEST(Manual, AForceOnOneWavenumberAddsTheInjectionTimesTheInertia) {
  const Voigt set = damped_set();
  const Modes u = random_modes(1);
  Modes force = random_modes(2);
  const double k2 = mode_of({1, 2, 1}).k2;
  std::erase_if(force, [&](const auto& entry) { return mode_of(entry.first).k2 != k2; });

  const double injection = inner_product(u, force, 0);
  EXPECT_GT(std::abs(injection), 1e-4);
  EXPECT_NEAR(rate_of(set, "voigt_energy", u, time_derivative(set, u, force)),
              (1 + voigt_length * voigt_length * k2) * injection - column(set, "dissipation", u) -
                  column(set, "drag", u),
              round_off);
}

/// The transfer spectrum of any set is the work of the advection term of Navier-Stokes.
TEST(Manual, TheKineticTransferIsEachModesGainOfVoigtEnergy) {
  const Voigt set = inviscid_set();
  const Modes u = random_modes(1);
  for (const auto& [m, change] : time_derivative(set, u)) {
    const double transfer =
        inner(u.at(m), NavierStokes::nonlinear(mode_of(m), products_at(NavierStokes{}, u, m)));
    EXPECT_NEAR(rate_of(set, "voigt_energy", u, {{m, change}}), transfer, round_off);
  }
}

TEST(Manual, TheExampleOfRelease01StillWorks) {
  using Released = release_0_1::Voigt;
  EXPECT_STREQ(Released::name, "voigt");
  EXPECT_EQ((force_of_a_stress<Released, double>()), -3);
  EXPECT_TRUE(all_equal(force_of_a_stress<Released, Lanes<float, 4>>(), Lanes<float, 4>(-3)));

  auto set = inviscid_set<Released>();
  set.damping.viscosity = 0.03;
  const Modes u = random_modes(1);
  EXPECT_NEAR(inner_product(u, time_derivative(set, u), voigt_length),
              -column(set, "dissipation", u), round_off);
}

/// Takes a whole step of Runge-Kutta stages without products, in the CPU's fused update. The modes
/// along kx, whose row fills the widest vector, then decay as exp(-nu k^2 t / (1 + alpha^2 k^2)).
template <class Real>
void expect_the_decay_of_release_0_1(double tolerance) {
  using Released = release_0_1::Voigt;
  constexpr double viscosity = 0.2;
  Released set;
  set.alpha = voigt_length;
  set.damping.viscosity = viscosity;

  const Grid line{{60, 1, 1}};
  const auto cpu = host::make_backend();
  const ModeTable table(*cpu, line, make_layout(line, {}, 0, precision_of<Real>, 1));
  const Layout& layout = table.layout();
  const Index size = table.field_size();
  std::vector<Complex<Real>> registers(9 * size);
  const Fields<Real> all{registers.data(), size};
  std::fill_n(all[1], layout.mx.count, Complex<Real>{1, 0});

  for (const Stage& stage : rk4_stages) {
    const ModeKernel kernel(UpdateInPass<Released, Real, Stage>{
        {{table.map(), set, {all, all, {}, {}}}, registers_for(stage, all, 3), stage, 1},
        {1, false, true}});
    std::vector<Complex<Real>> products(5 * size);
    std::vector<double> sums(kernel.n_sums());
    cpu->spectral_update({precision_of<Real>, 1, layout.pitch, 1, 1}, kernel, {}, {})
        ->run(kernel, dense_fields(Fields<Real>{products.data(), size}), sums.data());
  }
  for (int mx = 0; mx < layout.mx.count; ++mx) {
    const double k2 = mx * mx;
    const double rate = viscosity * k2 / (1 + voigt_length * voigt_length * k2);
    EXPECT_NEAR(all[1][mx].re, std::exp(-rate), tolerance) << mx;
  }
}

TEST(SimdManual, ADecayThatTakesJustADoubleWorksInBothPrecisions) {
  expect_the_decay_of_release_0_1<double>(1e-15);
  expect_the_decay_of_release_0_1<float>(3e-7);
}

}  // namespace
}  // namespace whorl::manual_test
