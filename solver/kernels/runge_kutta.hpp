// One stage of an explicit Runge-Kutta scheme with an integrating factor, for one mode.
#pragma once

#include "solver/kernels/neighbours.hpp"

namespace whorl {

/// The weights of the state, the carried sum and dt times the slope.
struct StageWeights {
  double state, carry, slope;
};

/// With E(s) = exp(-rate s dt), a stage computes
///
///     carry  <- E(span) carry_blend (E(lag) state, carry, dt slope)
///     result <- E(span) result_blend(E(lag) state, carry, dt slope)
///
/// Values only ever move forward in time, so every factor lies in [0, 1] however stiff the mode.
struct Stage {
  StageWeights carry, result;
  double state_offset;  ///< from the state's time to this stage's, in steps
  double next_offset;   ///< from this stage's time to the next one's
  bool in_place;        ///< whether the result replaces the state, or goes to a register of its own

  /// The scheme's quadrature weights for the state as it was, and for the result.
  double state_weight, result_weight;
  /// Its weight for this stage's input, and that input's time, in steps.
  double weight, time;

  constexpr bool reads_state() const { return carry.state != 0 || result.state != 0; }
  constexpr bool reads_carry() const { return carry.carry != 0 || result.carry != 0; }
  constexpr bool writes_carry() const { return carry.slope != 0; }
  constexpr bool is_last() const { return !writes_carry(); }
  constexpr bool is_in_place() const { return in_place; }
  static constexpr bool overwrites_state() { return false; }
};

template <class Real>
struct Registers {
  Fields<Real> state, carry, result;
};

template <class Rate, int N>
Array<Rate, N> decay_factors(const Array<Rate, N>& rates, double time) {
  Array<Rate, N> factors{};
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

/// One mode on its way through a stage. Making it starts the loads, which a GPU then overlaps
/// with the work on the slope.
template <class Real, int N, class Number = Real>
struct StageAtMode {
  using Values = Array<Complex<Number>, N>;
  using Rates = Array<Wide<Number>, N>;

  const Stage& stage;
  const Registers<Real>& registers;
  Index index;
  Values state = stage.reads_state() ? load_modes<Number, N>(registers.state, index) : Values{};
  Values carry = stage.reads_carry() ? load_modes<Number, N>(registers.carry, index) : Values{};

  /// Works in double in either precision: rounded to single, a factor close to 1 would be off in
  /// the same direction at every step. `finish` has the last word on the result, which is
  /// the caller's to store.
  template <class Finish>
  Values advance(double dt, const Values& slope, const Rates& rates, const Finish& finish) const {
    using Exact = Complex<Wide<Number>>;
    const Rates state_offset = decay_factors(rates, stage.state_offset * dt);
    const Rates next_offset = stage.next_offset == stage.state_offset
                                  ? state_offset
                                  : decay_factors(rates, stage.next_offset * dt);
    const auto combine = [&](const StageWeights& weights) {
      Values combined{};
      for (int i = 0; i < N; ++i) {
        const Exact sum = weights.state * state_offset[i] * static_cast<Exact>(state[i]) +
                          weights.carry * static_cast<Exact>(carry[i]) +
                          weights.slope * dt * static_cast<Exact>(slope[i]);
        combined[i] = static_cast<Complex<Number>>(next_offset[i] * sum);
      }
      return combined;
    };
    if (stage.writes_carry()) store_modes(registers.carry, index, combine(stage.carry));
    return finish(combine(stage.result));
  }
};

}  // namespace whorl
