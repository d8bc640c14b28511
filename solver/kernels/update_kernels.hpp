// Defines the spectral update that ends a stage. It adds up the right-hand side, advances the modes
// by one stage of the scheme, and sums that stage's part of the energy budget.
#pragma once

#include "solver/kernels/etdrk4.hpp"
#include "solver/kernels/grid_shift.hpp"
#include "solver/kernels/right_hand_side.hpp"
#include "solver/kernels/runge_kutta.hpp"

namespace whorl {

/// The number of sums that an Update makes for each field: the energy dissipated, injected,
/// exchanged, and produced by a mean shear.
inline constexpr Index n_budget = 4;

/// Updates the modes at the end of a stage, which is a Stage or an EtdStage. For each field it sums
/// the stage's part of the energy budget. An infinite or NaN mode in
/// the result makes the dissipation non-finite, even with a weight of 0, which is how a step
/// detects it.
template <class Set, class Real, class StageType>
struct Update : RightHandSide<Set, Real> {
  using Base = RightHandSide<Set, Real>;
  template <class Number>
  using SumsOf = Array<Wide<Number>, n_budget * Base::n_fields>;
  using Sums = SumsOf<Real>;
  template <class Number>
  using ValuesOf = Hats<Number, Set::n_components>;
  template <class Number>
  using ByField = Array<Wide<Number>, Base::n_fields>;

  Registers<Real> registers;
  StageType stage;
  double dt;

  Sums operator()(Cell cell) const {
    if (!this->retains(cell)) return {};
    const Index i = this->index(cell);
    Sums sums{};
    registers.result.store(
        i, advance(stage, cell, this->terms.products.template load<Set::n_products>(i), sums));
    return sums;
  }

  /// Advances a retained mode by a Runge-Kutta stage with an integrating factor. Returns the
  /// stage's result, and adds the mode's part of the budget to `sums`.
  template <class Number>
  ValuesOf<Number> advance(const Stage& rk, Cell cell,
                           const Hats<Number, Set::n_products>& products_hat,
                           SumsOf<Number>& sums) const {
    using Values = ValuesOf<Number>;
    const StageAtMode<Real, Set::n_components, Number> here{rk, registers, this->index(cell)};
    const Values input = must_load_input(cell) ? load_input<Number>(cell) : here.state;

    const Mode<Number> k = this->template mode<Number>(cell);
    const auto slope = this->slope(cell, input, this->equations.nonlinear(k, products_hat));
    const ByField<Number> decay = decay_rates(k);
    StageRates<Wide<Number>, Set::n_components> rates{by_component(decay)};
    ByField<Number> decay_of_result = decay;
    if (this->layout.is_sheared) {
      rates = {by_component(mean_decay_rates<Number>(cell, -rk.state_offset)),
               by_component(mean_decay_rates<Number>(cell, rk.next_offset)), false};
      decay_of_result = decay_rates(mode_of_result<Number>(cell));
    }
    const Values result = here.advance(dt, slope.total, rates, [&](const Values& values) {
      return finished<Number>(cell, values);
    });

    const auto of_state = rk.budget.state * inner_by_field<Set>(here.state, here.state);
    const auto of_result = rk.budget.result * inner_by_field<Set>(result, result);
    const Wide<Number> span = this->template weight<Number>(cell) * dt;
    for (int field = 0; field < Base::n_fields; ++field) {
      sums[n_budget * field] +=
          span * (decay[field] * of_state[field] + decay_of_result[field] * of_result[field]);
      sums[n_budget * field + 1] += span * rk.budget.input * slope.injection[field];
      sums[n_budget * field + 2] += span * rk.budget.input * slope.exchange[field];
      if (!this->layout.is_sheared) continue;
      sums[n_budget * field + 3] += span * rk.budget.input * slope.production[field];
    }
    return result;
  }

  /// Advances a retained mode by an ETDRK4 stage. Returns the stage's result, and adds the mode's
  /// part of the budget to `sums`.
  ///
  /// The scheme needs a decay rate that is steady during the step. Under a mean shear it takes the
  /// fastest rate of the step, and the slope gives back the `excess` of decay. That is less than
  /// the whole decay, so it is stable however stiff the mode.
  template <class Number>
  ValuesOf<Number> advance(const EtdStage& etd, Cell cell,
                           const Hats<Number, Set::n_products>& products_hat,
                           SumsOf<Number>& sums) const {
    using Values = ValuesOf<Number>;
    using Exact = Wide<Number>;
    EtdStageAtMode<Real, Set::n_components, Number> here{etd, registers, this->index(cell)};
    const Values input = must_load_input(cell) ? load_input<Number>(cell) : here.state;

    const Mode<Number> k = this->template mode<Number>(cell);
    ByField<Number> decay = decay_rates(k);
    Values excess{};
    if (this->layout.is_sheared) {
      const ByField<Number> fastest = fastest_decay_rates<Number>(cell);
      const auto too_fast_by = convert<Number>(by_component(fastest - decay));
      for (int c = 0; c < Set::n_components; ++c) excess[c] = too_fast_by[c] * input[c];
      decay = fastest;
    }
    Array<EtdFactors<Exact>, Base::n_fields> factors;
    for (int field = 0; field < Base::n_fields; ++field) {
      const bool repeats = field > 0 && all_equal(decay[field], decay[field - 1]);
      factors[field] = repeats ? factors[field - 1] : etd_factors(decay[field] * dt);
    }
    const auto with_excess = [&](const Values& rest) {
      return this->layout.is_sheared ? rest + excess : rest;
    };
    const auto in_mean = [&](const Values& rest) {
      return part_in_mean(etd, factors, input, with_excess(rest));
    };
    const auto slope =
        this->slope(cell, input, this->equations.nonlinear(k, products_hat), in_mean);
    const Values total = with_excess(slope.total);

    // The first stage reads the state as its input, and the others' inputs are earlier results.
    ByField<Number> dissipated{};
    if (etd.number == 1) dissipated = first_dissipation(factors, here.state, total);
    if (this->layout.is_sheared) {
      dissipated = dissipated - dt * inner_by_field<Set>(in_mean(slope.total), excess);
    }
    for_each_field<Set>([&](int field, int first, int count) {
      here.advance(first, count, factors[field], dt, total);
    });
    here.store();
    const Values result = finished<Number>(cell, here.result);

    const auto squares = inner_by_field<Set>(result, result);
    const Exact modes = this->template weight<Number>(cell);
    for (int field = 0; field < Base::n_fields; ++field) {
      const Exact weight = EtdQuadrature<Exact>{factors[field]}.weight(etd.number + 1);
      sums[n_budget * field] +=
          modes * (dissipated[field] + factors[field].z * weight * squares[field]);
      sums[n_budget * field + 1] += modes * dt * slope.injection[field];
      sums[n_budget * field + 2] += modes * dt * slope.exchange[field];
      sums[n_budget * field + 3] += modes * dt * slope.production[field];
    }
    return result;
  }

  /// Returns a mode as it is at the time of the stage's result.
  template <class Number>
  Mode<Number> mode_of_result(Cell cell) const {
    return mode_after<Number>(cell, stage.next_offset);
  }

  /// The input is what the stage's products were formed from. It need not be loaded if it is the
  /// state, or if the slope does not use it.
  bool must_load_input(Cell cell) const {
    return this->terms.input.data != registers.state.data && this->needs_input(cell);
  }

 private:
  /// Returns a mode as it is some share of a step after the stage's input.
  template <class Number>
  Mode<Number> mode_after(Cell cell, double steps) const {
    return this->template mode<Number>(cell, this->shear.rate * steps * dt);
  }

  /// Returns the mean decay rates between the time of the stage's input and `steps` later.
  template <class Number>
  ByField<Number> mean_decay_rates(Cell cell, double steps) const {
    if (steps == 0) return {};
    return 0.5 * (decay_rates(mode_after<Number>(cell, gauss_node(0) * steps)) +
                  decay_rates(mode_after<Number>(cell, gauss_node(1) * steps)));
  }

  /// Returns the faster of the decay rates at the start and at the end of the step.
  template <class Number>
  ByField<Number> fastest_decay_rates(Cell cell) const {
    ByField<Number> rates = decay_rates(mode_after<Number>(cell, -stage.time));
    const ByField<Number> at_end = decay_rates(mode_after<Number>(cell, 1 - stage.time));
    for (int i = 0; i < Base::n_fields; ++i) {
      rates[i] = if_less(rates[i], at_end[i], [&] { return at_end[i]; }, [&] { return rates[i]; });
    }
    return rates;
  }

  template <class Rate>
  static Array<Rate, Set::n_components> by_component(const Array<Rate, Base::n_fields>& by_field) {
    Array<Rate, Set::n_components> rates{};
    for_each_field<Set>([&](int field, int first, int count) {
      for (int c = first; c < first + count; ++c) rates[c] = by_field[field];
    });
    return rates;
  }

  template <class Number>
  ValuesOf<Number> load_input(Cell cell) const {
    return load_modes<Number, Set::n_components>(this->terms.input, this->index(cell));
  }

  /// A set's `decay` may take just a double. A CPU then calls it for each lane.
  template <class Number>
  auto decay_rates(const Mode<Number>& k) const {
    if constexpr (requires { this->equations.decay(k.k2); }) {
      return this->equations.decay(k.k2);
    } else {
      return k.k2.map([&](double k2) { return this->equations.decay(k2); });
    }
  }

  /// Projects the result of a step's last stage onto divergence-free fields. Otherwise round-off
  /// errors would accumulate in the divergence, where nothing removes them.
  template <class Number>
  ValuesOf<Number> finished(Cell cell, const ValuesOf<Number>& result) const {
    return stage.is_last() ? constrained<Set>(mode_of_result<Number>(cell), result) : result;
  }

  /// Returns an ETDRK4 stage's contribution to the time average of the fields over the step.
  template <class Number, class Factors>
  ValuesOf<Number> part_in_mean(const EtdStage& etd, const Factors& factors,
                                const ValuesOf<Number>& input,
                                const ValuesOf<Number>& slope) const {
    using Exact = Wide<Number>;
    ValuesOf<Number> part{};
    for_each_field<Set>([&](int field, int first, int count) {
      const EtdQuadrature<Exact> rule{factors[field]};
      const Array<Exact, 2> weights =
          etd.number == 1 ? rule.first_in_mean() : Array<Exact, 2>{rule.weight(etd.number), 0};
      for (int c = first; c < first + count; ++c) {
        part[c] = static_cast<Number>(weights[0]) * input[c] +
                  static_cast<Number>(weights[1] * dt) * slope[c];
      }
    });
    return part;
  }

  /// Returns the terms of an ETDRK4 step's dissipation that involve the state and the first slope.
  template <class Number, class Factors>
  auto first_dissipation(const Factors& factors, const ValuesOf<Number>& state,
                         const ValuesOf<Number>& slope) const {
    const auto state_square = inner_by_field<Set>(state, state);
    const auto cross_term = inner_by_field<Set>(state, slope);
    const auto slope_square = inner_by_field<Set>(slope, slope);
    Array<Wide<Number>, Base::n_fields> parts{};
    for (int field = 0; field < Base::n_fields; ++field) {
      const auto weights = EtdQuadrature<Wide<Number>>{factors[field]}.first_in_dissipation();
      parts[field] = weights[0] * state_square[field] +
                     dt * (weights[1] * cross_term[field] + dt * weights[2] * slope_square[field]);
    }
    return parts;
  }
};

/// The options of an update that is fused with the forward z transform before it and the inverse z
/// transform after it.
template <class Real>
struct InPass {
  Real scale;         ///< normalises the products, which the forward transform leaves unscaled
  bool goes_on;       ///< whether the next stage's inputs are then transformed along z
  bool keeps_result;  ///< whether to store the result even if the set's next update won't read it

  /// With phase shifts: the evaluation that the products come from, whose weight is part of
  /// `scale`, and the grid on which the next stage's inputs are wanted.
  Evaluation<Real> evaluation{};
  GridShift<Real> next_shift{};
};

/// An Update as the mode kernel of a SpectralUpdate. It takes the products from the forward z
/// transform and returns the next stage's inputs, so most stages need not store their results.
template <class Set, class RealType, class StageType>
struct UpdateInPass : Update<Set, RealType, StageType>, InPass<RealType> {
  using Real = RealType;
  using Sums = typename Update<Set, Real, StageType>::Sums;
  static constexpr int n_products = Set::n_products, n_inputs = Set::n_inputs;

  /// If Number is Lanes, any of its modes that are not retained must be zero.
  template <class Number>
  Hats<Number, n_inputs> operator()(Cell cell, const Hats<Number, n_products>& products_hat,
                                    Array<Wide<Number>, Sums::size()>& sums) const {
    if (!this->retains(cell)) return {};
    const auto result = this->advance(this->stage, cell, true_products(cell, products_hat), sums);
    if (stores_result(cell)) store_modes(this->registers.result, this->index(cell), result);
    if constexpr (n_inputs > Set::n_components) {
      const Mode<Number> k = this->template mode_of_result<Number>(cell);
      return on_next_grid(cell, join(result, this->equations.derived(k, result)));
    } else {
      return on_next_grid(cell, result);
    }
  }

  /// Prefetches the values that the update of a cell will read. A CPU, whose Number is Lanes, must
  /// also fetch a cache line before it can write to it.
  template <class Number = Real>
  void prefetch(Cell cell) const {
    if (this->layout.is_ragged() && !this->retains(cell)) return;
    const Index i = this->index(cell);
    const auto prefetch_all = [&](Fields<Real> fields) {
      WHORL_UNROLLED
      for (int c = 0; c < Set::n_components; ++c) {
        prefetch_lines<Complex<Real>>({fields[c] + i, lanes_of<Number>});
      }
    };
    if (this->stage.reads_state()) prefetch_all(this->registers.state);
    if (this->stage.reads_carry()) prefetch_all(this->registers.carry);
    if (this->must_load_input(cell)) prefetch_all(this->terms.input);
    if constexpr (HasLanes<Number>) {
      if (!this->stage.reads_carry()) prefetch_all(this->registers.carry);
      if (stores_result(cell)) prefetch_all(this->registers.result);
    }
  }

 private:
  bool stores_result(Cell cell) const {
    return this->keeps_result || this->stage.is_in_place() || this->needs_input(cell);
  }

  /// The layout is a constant on a GPU, so the kernel for a box of modes has no code for shifts.
  bool is_shifted() const {
    return this->layout.is_ragged() && this->evaluation.shift.factors.data != nullptr;
  }

  /// Normalises the products as they come from the forward transform, and shifts them back.
  template <class Number>
  Hats<Number, n_products> true_products(Cell cell,
                                         const Hats<Number, n_products>& products_hat) const {
    if (!is_shifted()) return Number{this->scale} * products_hat;
    const Evaluation<Real>& last = this->evaluation;
    const Complex<Number> back = conj(last.shift.template factor<Number>(this->numbers(cell)));
    const Hats<Number, n_products> products = Number{this->scale} * back * products_hat;
    if (last.earlier.data == nullptr) return products;
    return products + load_modes<Number, n_products>(last.earlier, this->index(cell));
  }

  template <class Number>
  Hats<Number, n_inputs> on_next_grid(Cell cell, const Hats<Number, n_inputs>& inputs) const {
    if (!is_shifted()) return inputs;
    return this->next_shift.template factor<Number>(this->numbers(cell)) * inputs;
  }
};

}  // namespace whorl
