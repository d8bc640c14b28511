// Defines the kernels that work on an equation set's state between steps: the projection onto
// divergence-free fields, and the sums for the box means.
#pragma once

#include "solver/kernels/right_hand_side.hpp"

namespace whorl {

/// Makes every vector field divergence-free, and sums the energy that each field loses.
template <class Set, class Real>
struct Constrain : ModeMap {
  Fields<Real> state;

  constexpr Array<double, Set::fields.size()> operator()(Cell cell) const {
    if (!retains(cell)) return {};
    const auto before = state.template load<Set::n_components>(index(cell));
    const auto after = constrained<Set>(mode<Real>(cell), before);
    state.store(index(cell), after);
    return weight(cell) / 2 * inner_by_field<Set>(before - after, before - after);
  }
};

/// The places of the members of a Balance (stepping/solver.hpp) among a field's sums, and their
/// number.
struct BalanceSum {
  enum Place {
    injection,
    exchange,
    gradient,
    tail_gradient,
    energy_over_k,
    term_power,
    subgrid,
    production
  };
};
inline constexpr Index n_balance = BalanceSum::production + 1;

/// Sums the means that the set names, and then the members of each field's Balance. Without
/// products the exchange lacks the nonlinear term.
template <class Set, class Real>
struct SumMeans : RightHandSide<Set, Real> {
  using Base = RightHandSide<Set, Real>;
  static constexpr int n_sums = Set::mean_names.size() + n_balance * Base::n_fields;

  double points_per_wave;  ///< grid points per wavelength at the cut-off

  /// Whether the mode lies beyond 0.8 of the cut-off, with each axis scaled by its own cut-off.
  constexpr bool is_in_tail(Cell cell) const {
    double radius2 = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double part = points_per_wave * this->numbers(cell)[axis] / this->layout.n[axis];
      radius2 += part * part;
    }
    return radius2 > 0.8 * 0.8;
  }

  Array<double, n_sums> operator()(Cell cell) const {
    if (!this->retains(cell)) return {};
    const Mode<Real> k = this->template mode<Real>(cell);
    const auto values = this->terms.input.template load<Set::n_components>(this->index(cell));
    // NOLINTNEXTLINE(misc-const-correctness): some sets change it
    Hats<Real, Set::n_components> nonlinear{};
    if constexpr (Set::exchanges_nonlinearly) {
      if (this->terms.products.data != nullptr) {
        nonlinear = this->equations.nonlinear(
            k, this->terms.products.template load<Set::n_products>(this->index(cell)));
      }
    }
    const auto slope = this->slope(cell, values, nonlinear);
    const auto squares = inner_by_field<Set>(values, values);

    Array<double, n_balance * Base::n_fields> balances{};
    for (int field = 0; field < Base::n_fields; ++field) {
      const double gradient = k.k2 * squares[field];
      const Array<double, n_balance> balance{slope.injection[field],
                                             slope.exchange[field],
                                             gradient,
                                             is_in_tail(cell) ? gradient : 0,
                                             k.k2 > 0 ? squares[field] / (2 * sqrt(k.k2)) : 0,
                                             0,  // a built-in set has no [terms]
                                             0,  // and no subgrid model
                                             slope.production[field]};
      for (int i = 0; i < n_balance; ++i) balances[n_balance * field + i] = balance[i];
    }
    return this->weight(cell) * join(this->equations.integrands(k, values), balances);
  }
};

}  // namespace whorl
