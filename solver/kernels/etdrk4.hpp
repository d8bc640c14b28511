// One stage of Cox and Matthews's (2002) exponential scheme, ETDRK4, for one mode.
//
// For du/dt = -rate u + N(u, t), with z = rate dt and n_i = dt N at the input of stage i:
//
//     a      = H u + Q n_1
//     b      = H u + Q n_2
//     c      = H a + Q (2 n_3 - n_1)
//     u_next = E u + f_1 n_1 + 2 f_2 (n_2 + n_3) + f_3 n_4
//
// where E = exp(-z), H = exp(-z / 2), Q = phi_1(z / 2) / 2, f_1 = phi_1 - 3 phi_2 + 4 phi_3,
// f_2 = phi_2 - 2 phi_3 and f_3 = 4 phi_3 - phi_2. Unlike an integrating factor, this gives a mode
// with a steady N its true value N / rate, however large z is.
#pragma once

#include "physics/phi_functions.hpp"
#include "solver/kernels/runge_kutta.hpp"

namespace whorl {

/// The scheme fits into three registers, because the second stage overwrites the state:
///
///     stage   result          carry                           state
///     1       a               n_1
///     2       b               E u + f_1 n_1 + 2 f_2 n_2       E u + Q (H - 1) n_1
///     3       c               carry + 2 f_2 n_3
///     4                                                       u_next
struct EtdStage {
  int number;              ///< from 1 to 4
  double time;             ///< of its input, in steps
  double next_offset = 0;  ///< from then to the time of its result

  constexpr bool is_last() const { return number == 4; }
  constexpr bool is_in_place() const { return is_last(); }
  constexpr bool reads_state() const { return !is_last(); }
  constexpr bool reads_carry() const { return number > 1; }
  constexpr bool writes_carry() const { return !is_last(); }
  constexpr bool overwrites_state() const { return number == 2; }
};

/// The functions of z = rate dt that the scheme is made of. `Exact` is a double, or Lanes of them.
template <class Exact>
struct EtdFactors {
  Exact z;
  /// exp(-z / 2), and then phi_1, phi_2 and phi_3 of z / 2.
  Array<Exact, 4> half;

  Exact half_decay() const { return half[0]; }
  Exact decay() const { return half[0] * half[0]; }
  Exact q() const { return 0.5 * half[1]; }

  /// The doubling formulas add positive terms alone, so they lose no digits.
  Exact phi1() const { return (half[0] + 1) * q(); }
  Exact phi2() const { return 0.25 * ((half[0] + 1) * half[2] + half[1]); }
  Exact phi3() const { return 0.125 * ((half[0] + 1) * half[3] + half[2] + q()); }

  Exact f1() const { return phi1() - 3 * phi2() + 4 * phi3(); }
  Exact f2() const { return phi2() - 2 * phi3(); }
  Exact f3() const { return 4 * phi3() - phi2(); }
};

template <class Exact>
EtdFactors<Exact> etd_factors(const Exact& z) {
  return {z, phi_functions(0.5 * z)};
}

/// One mode on its way through a stage. Like StageAtMode, it starts its loads when it is made, and
/// works in double precision.
template <class Real, int N, class Number = Real>
struct EtdStageAtMode {
  using Values = Array<Complex<Number>, N>;
  using Exact = Wide<Number>;

  const EtdStage& stage;
  const Registers<Real>& registers;
  Index index;
  Values state = stage.reads_state() ? load_modes<Number, N>(registers.state, index) : Values{};
  Values carry = stage.reads_carry() ? load_modes<Number, N>(registers.carry, index) : Values{};
  Values result{};

  /// Takes the stage for some components that decay alike.
  void advance(int first, int count, const EtdFactors<Exact>& f, double dt, const Values& slope) {
    const auto round = [](Complex<Exact> value) { return static_cast<Complex<Number>>(value); };
    for (int i = first; i < first + count; ++i) {
      const auto u = static_cast<Complex<Exact>>(state[i]);
      const auto carried = static_cast<Complex<Exact>>(carry[i]);
      const auto n = Exact{dt} * static_cast<Complex<Exact>>(slope[i]);
      if (stage.number == 1) {
        result[i] = round(f.half_decay() * u + f.q() * n);
        carry[i] = round(n);
      } else if (stage.number == 2) {
        result[i] = round(f.half_decay() * u + f.q() * n);
        carry[i] = round(f.decay() * u + f.f1() * carried + 2 * f.f2() * n);
        state[i] = round(f.decay() * u + f.q() * (f.half_decay() - 1) * carried);
      } else if (stage.number == 3) {
        result[i] = round(u + 2 * f.q() * n);
        carry[i] = round(carried + 2 * f.f2() * n);
      } else {
        result[i] = round(carried + f.f3() * n);
      }
    }
  }

  /// Stores what later stages need. The result is the caller's to store.
  void store() const {
    if (stage.writes_carry()) store_modes(registers.carry, index, carry);
    if (stage.overwrites_state()) store_modes(registers.state, index, state);
  }
};

/// The weights that turn the inputs u, a, b and c of the four stages into integrals over the step,
/// for the energy budget.
///
/// At z = 0 they are Simpson's rule, as in RK4. That rule misses a transient that is over within
/// the step. So the first stage adds the rule's own error for the solution with N held at its first
/// value, which is known in closed form, and of fifth order in dt. The integrals are thus exact for
/// a steady N at any z.
template <class Exact>
struct EtdQuadrature {
  const EtdFactors<Exact>& f;

  /// The weight of the input of stage 2, 3 or 4; the step's result, as stage 5, has none. In a fast
  /// mode, a lags half a step behind b, so the two share their 2/3 such that the integral of u is
  /// exact if N is linear in time.
  Exact weight(int stage) const {
    if (stage >= 4) return stage == 4 ? 1.0 / 6 : 0;
    const Exact of_b = (f.half[2] - f.q() + f.phi2()) / (3 * f.q());
    return stage == 3 ? of_b : 2.0 / 3 - of_b;
  }

  /// The first stage's part in the mean of u over the step is [0] u + [1] n_1.
  Array<Exact, 2> first_in_mean() const {
    return {f.phi1() - (4 * f.half_decay() + f.decay()) * (1.0 / 6),
            f.phi2() - (4 * f.q() + f.phi1()) * (1.0 / 6)};
  }

  /// Its part in z times the mean of |u|^2 is [0] |u|^2 + [1] u.n_1 + [2] |n_1|^2.
  Array<Exact, 3> first_in_dissipation() const {
    const Exact e = f.decay();
    const Exact q = f.q();
    const Exact phi1 = f.phi1();
    return {f.z * (0.5 * phi1 * (1 + e) - e * (4 + e) * (1.0 / 6)),
            f.z * (phi1 * phi1 - (4 * f.half_decay() * q + e * phi1) * (1.0 / 3)),
            f.phi2() - 0.5 * phi1 * phi1 - f.z * (4 * q * q + phi1 * phi1) * (1.0 / 6)};
  }
};

}  // namespace whorl
