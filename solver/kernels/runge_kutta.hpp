// Computes one stage of an explicit Runge-Kutta scheme with an integrating factor, for one mode.
#pragma once

#include "solver/kernels/neighbours.hpp"

namespace whorl {

/// The weights of the state u, the carried sum c and the slope dt N in the formula of a Stage.
struct StageWeights {
  double state = 0, carry = 0, slope = 0;
};

/// The scheme's quadrature weights, for the integrals over time in the energy budget.
struct BudgetWeights {
  double input = 0;              ///< for the work done on the stage's input
  double state = 0, result = 0;  ///< for the dissipation of the state, and of the stage's result
};

/// A stage of a scheme. From the state u, the carried sum c and the slope N at its input, and with
/// E(s) = exp(-rate s dt), it computes
///
///     E(next_offset) (w.state E(state_offset) u + w.carry c + w.slope dt N)
///
/// twice: with w = `carry` for the new c, and with w = `result` for the next stage's input.
/// Values only ever move forward in time, so every factor lies in [0, 1] however stiff the mode.
/// Times are in steps. solver/problem/schemes.hpp has the coefficients.
struct Stage {
  double time = 0;  ///< the time of the stage's input, from the start of the step
  StageWeights carry{}, result{};
  double state_offset = 0;  ///< from the state's time to this stage's
  double next_offset = 0;   ///< from this stage's time to the next one's
  bool in_place = false;    ///< whether the result replaces the state, or has a register of its own
  BudgetWeights budget{};

  constexpr bool reads_state() const { return carry.state != 0 || result.state != 0; }
  constexpr bool reads_carry() const { return carry.carry != 0 || result.carry != 0; }
  constexpr bool writes_carry() const { return carry.slope != 0; }
  constexpr bool is_last() const { return !writes_carry(); }
  constexpr bool is_in_place() const { return in_place; }
  static constexpr bool overwrites_state() { return false; }
};

/// The state-sized arrays that a stage works on. `result` is `state` if the stage is in place.
template <class Real>
struct Registers {
  Fields<Real> state, carry, result;
};

/// Returns exp(-rate time) for each component. Consecutive components with the same rate share one
/// exponential.
template <class Rate, int N>
Array<Rate, N> decay_factors(const Array<Rate, N>& rates, double time) {
  Array<Rate, N> factors{};
  WHORL_UNROLLED
  for (int i = 0; i < N; ++i) {
    if (time == 0) {
      factors[i] = 1;
    } else {
      factors[i] =
          i > 0 && all_equal(rates[i], rates[i - 1]) ? factors[i - 1] : exp(-rates[i] * time);
    }
  }
  return factors;
}

/// The mean decay rate of each component from the state's time to the stage's, and from then to the
/// next stage's. The two differ only under a mean shear.
template <class Rate, int N>
struct StageRates {
  Array<Rate, N> until_now;
  Array<Rate, N> until_next = until_now;
  bool are_steady = true;
};

/// Takes one mode through a stage. Constructing it starts the loads of the state and the carry,
/// which a GPU then overlaps with the computation of the slope.
template <class Real, int N, class Number = Real>
struct StageAtMode {
  using Values = Array<Complex<Number>, N>;
  using Rates = StageRates<Wide<Number>, N>;

  const Stage& stage;
  const Registers<Real>& registers;
  Index index;
  Values state = stage.reads_state() ? load_modes<Number, N>(registers.state, index) : Values{};
  Values carry = stage.reads_carry() ? load_modes<Number, N>(registers.carry, index) : Values{};

  /// Stores the new carry, and returns `finish(result)`. The arithmetic is in double precision even
  /// in a single-precision run, because a decay factor close to 1 would be rounded in the same
  /// direction at every step.
  template <class Finish>
  Values advance(double dt, const Values& slope, const Rates& rates, const Finish& finish) const {
    using Exact = Complex<Wide<Number>>;
    const auto state_decay = decay_factors(rates.until_now, stage.state_offset * dt);
    const auto next_decay = rates.are_steady && stage.next_offset == stage.state_offset
                                ? state_decay
                                : decay_factors(rates.until_next, stage.next_offset * dt);
    const auto combine = [&](const StageWeights& weights) {
      Values combined{};
      WHORL_UNROLLED
      for (int i = 0; i < N; ++i) {
        const Exact sum = weights.state * state_decay[i] * static_cast<Exact>(state[i]) +
                          weights.carry * static_cast<Exact>(carry[i]) +
                          weights.slope * dt * static_cast<Exact>(slope[i]);
        combined[i] = static_cast<Complex<Number>>(next_decay[i] * sum);
      }
      return combined;
    };
    if (stage.writes_carry()) store_modes(registers.carry, index, combine(stage.carry));
    return finish(combine(stage.result));
  }
};

}  // namespace whorl
