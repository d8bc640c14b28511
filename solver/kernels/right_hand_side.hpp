// Evaluates the right-hand side of an equation set at one mode. Here a passive scalar is treated as
// an equation set of its own.
#pragma once

#include "physics/shear.hpp"
#include "solver/kernels/modes.hpp"

namespace whorl {

/// Calls `visit(field, its first component, its number of components)`, all known at compile time.
template <class Set, int F = 0, int First = 0, class Visit>
constexpr void for_each_field(const Visit& visit) {
  if constexpr (F < Set::fields.size()) {
    constexpr int count = Set::fields[F].components;
    visit(F, First, count);
    for_each_field<Set, F + 1, First + count>(visit);
  }
}

/// Returns the inner product Re(a . conj(b)) for each field.
template <class Set, class Values>
constexpr auto inner_by_field(const Values& a, const Values& b) {
  Array<decltype(inner(a[0], b[0])), Set::fields.size()> sums{};
  for_each_field<Set>([&](int field, int first, int count) {
    for (int i = first; i < first + count; ++i) sums[field] += inner(a[i], b[i]);
  });
  return sums;
}

/// Returns `values` with every vector field projected onto its divergence-free part.
template <class Set, class Real, class Values>
constexpr Values constrained(const Mode<Real>& mode, Values values) {
  for_each_field<Set>([&](int /*field*/, int first, int count) {
    if constexpr (Set::n_components >= 3) {
      if (count != 3) return;
      const Vec3Hat<Real> v_hat =
          solenoidal(mode, {values[first], values[first + 1], values[first + 2]});
      for (int axis = 0; axis < 3; ++axis) values[first + axis] = v_hat[axis];
    }
  });
  return values;
}

/// Returns the terms that a mean shear adds to a set's rates. Every vector but the velocity is
/// stretched like a magnetic field, and scalars are only carried along.
template <class Set, int F = 0, int First = 0, class Real, class Values>
constexpr Values shear_terms(const MeanShear& shear, const Mode<Real>& mode, const Values& values) {
  if constexpr (F == Set::fields.size()) {
    return {};
  } else {
    // NOLINTNEXTLINE(misc-const-correctness): it changes for a vector
    Values terms = shear_terms<Set, F + 1, First + Set::fields[F].components>(shear, mode, values);
    if constexpr (Set::fields[F].components == 3) {
      constexpr bool is_velocity = Set::fields[F].is_velocity();
      const Vec3Hat<Real> v_hat{values[First], values[First + 1], values[First + 2]};
      const Vec3Hat<Real> term =
          is_velocity ? shear.on_velocity(mode, v_hat) : shear.on_magnetic_field(v_hat);
      for (int axis = 0; axis < 3; ++axis) terms[First + axis] = term[axis];
    }
    return terms;
  }
}

/// The sum of the forces on each component, stored for a box of modes about the origin.
template <class Real>
struct ForceTable {
  ModeMap box;
  Fields<Real> values;  ///< null if there is no force

  constexpr bool contains(Vec3<int> m) const {
    const Vec3<int>& cut = box.layout.cut;
    return values.data != nullptr && m[0] <= cut[0] && magnitude(m[1]) <= cut[1] &&
           magnitude(m[2]) <= cut[2];
  }

  /// Whether it holds `count` modes along x from m on, as neighbours in memory.
  bool has_run(Vec3<int> m, int count) const {
    const Vec3<int> last{m[0] + count - 1, m[1], m[2]};
    return box.layout.mx.contains(last[0]) && box.retains_mode(last) &&
           box.index_of(last) == box.index_of(m) + count - 1;
  }
};

/// The arrays from which an equation set's right-hand side is evaluated.
template <class Real>
struct Terms {
  Fields<Real> input;     ///< the set's own fields, which the products were formed from
  Fields<Real> velocity;  ///< the velocity at the same stage, which passive scalars read
  Fields<Real> products;  ///< the modes of the real-space products
  ForceTable<Real> forces;
};

/// The base of the kernels that evaluate a set's right-hand side. It leaves out the linear decay,
/// such as viscosity, which the schemes integrate exactly.
template <class Set, class Real>
struct RightHandSide : ModeMap {
  static constexpr int n_fields = Set::fields.size();

  Set equations;
  Terms<Real> terms;
  MeanShear shear{};

  template <class Number>
  struct Slope {
    Hats<Number, Set::n_components> total;
    /// The rates at which each field gains energy from the forces, from other fields, and from the
    /// mean shear.
    Array<Wide<Number>, n_fields> injection, exchange, production;
  };

  /// Whether the slope or its work at this mode depends on the input, and not just on the products.
  bool needs_input(Cell cell) const {
    return Set::exchanges_nonlinearly || equations.has_linear_terms() || layout.is_sheared ||
           terms.forces.contains(numbers(cell));
  }

  /// Returns the slope, which is the sum of the nonlinear, linear, shear and forcing terms, and the
  /// work that these terms do on `input`.
  template <class Number>
  Slope<Number> slope(Cell cell, const Hats<Number, Set::n_components>& input,
                      const Hats<Number, Set::n_components>& nonlinear) const {
    return slope(cell, input, nonlinear,
                 [&](const auto& /*total*/) -> const auto& { return input; });
  }

  /// Returns the slope, and the work that its terms do on `worked_on(total slope)`. Advection only
  /// moves energy between modes, so the nonlinear term counts towards the exchange only in a set
  /// that `exchanges_nonlinearly`.
  template <class Number, class WorkedOn>
  Slope<Number> slope(Cell cell, const Hats<Number, Set::n_components>& input,
                      const Hats<Number, Set::n_components>& nonlinear,
                      const WorkedOn& worked_on) const {
    const Mode<Number> k = mode<Number>(cell);
    const auto sheared = [&] { return shear_terms<Set>(shear, k, input); };
    if constexpr (!HasLanes<Number>) {
      // Nothing acts on a mean, except that the shear stretches a mean magnetic field.
      if (k.k2 == 0 && !layout.is_sheared) return {};
      if (k.k2 == 0) {
        return {sheared(), {}, {}, inner_by_field<Set>(worked_on(sheared()), sheared())};
      }
    }

    Hats<Number, Set::n_components> total = nonlinear;
    Hats<Number, Set::n_components> exchanging{};
    if (equations.has_linear_terms()) {
      if constexpr (requires { equations.linear(k, input); }) {
        exchanging = equations.linear(k, input);
      } else {
        exchanging = equations.driven_by(load_modes<Number, 3>(terms.velocity, index(cell)));
      }
      total = total + exchanging;
    }
    if constexpr (Set::exchanges_nonlinearly) exchanging = total;
    if (layout.is_sheared) total = total + sheared();

    // These are not members of a Slope yet, because GCC would clear that in memory, at every mode.
    Array<Wide<Number>, n_fields> injection{};
    Array<Wide<Number>, n_fields> exchange{};
    Array<Wide<Number>, n_fields> production{};
    if (const Vec3<int> m = numbers(cell); terms.forces.contains(m)) {
      const auto force =
          load_modes<Number, Set::n_components>(terms.forces.values, terms.forces.box.index_of(m));
      total = total + force;
      injection = inner_by_field<Set>(worked_on(total), force);
    }
    if (Set::exchanges_nonlinearly || equations.has_linear_terms()) {
      exchange = inner_by_field<Set>(worked_on(total), exchanging);
    }
    if (layout.is_sheared) production = inner_by_field<Set>(worked_on(total), sheared());
    return {total, injection, exchange, production};
  }

  /// Whether `count` modes of a row from this column on can be updated as a SIMD vector (Lanes).
  /// None may be the mean, k = 0, and either none or all must be forced.
  bool suits_lanes(Cell cell, int count) const {
    const Vec3<int> m = numbers(cell);
    return !(m == Vec3<int>{}) && (!terms.forces.contains(m) || terms.forces.has_run(m, count));
  }
};

}  // namespace whorl
