// The functors through which an equation set goes to real space and back.
#pragma once

#include "physics/passive_scalar.hpp"
#include "solver/kernels/index_maps.hpp"
#include "solver/kernels/modes.hpp"

namespace whorl {

/// The load of the outer inverse pass, for an input that is not part of the state.
template <class Set, class Real>
struct LoadDerived : ModeMap {
  Set equations;
  Fields<Real> state;
  int which;

  Complex<Real> load(Line line, int i) const {
    const int mz = mode_number(i, layout.n[2]);
    const Cell cell{line.column, line.row, layout.mz.index(mz)};
    Hats<Real, Set::n_components> values{};
    for (int field = 0; field < Set::n_components; ++field) {
      values[field] = load_if(layout.mz.contains(mz), [&] { return state[field] + index(cell); });
    }
    return pick(which, equations.derived(mode<Real>(cell), values));
  }

  void prefetch(Line line, int i, int lines) const {
    for (int field = 0; field < Set::n_components; ++field) {
      ZMap<Real>{layout, state[field], 1}.prefetch(line, i, lines);
    }
  }
};

/// What happens in real space, between the inner passes. After the set's inputs come the passive
/// scalars, and after its products their fluxes.
template <class Set, class RealType>
struct Products {
  using Real = RealType;
  static constexpr int n_inputs = Set::n_inputs, n_products = Set::n_products;

  Set equations;
  Resolution<Real> resolution;
  int n_scalars;

  constexpr Array<Real, n_products> operator()(int /*row*/, int /*x*/,
                                               const Array<Real, n_inputs>& point) const {
    return equations.products(point);
  }

  static constexpr Vec3<Real> flux(const Array<Real, n_inputs>& point, Real scalar) {
    return PassiveScalar::flux(split<3>(point).first, scalar);
  }

  /// Its peak sets the adaptive step.
  Real signal_rate(const Array<Real, n_inputs>& point) const {
    return equations.signal_rate(resolution, point);
  }
};

/// The map of a `Rule` that has no parameters, and nothing to do with the time step.
template <class Rule, class RealType>
struct PlainProducts {
  using Real = RealType;
  static constexpr int n_inputs = Rule::n_inputs, n_products = Rule::n_products;

  constexpr Array<Real, n_products> operator()(int /*row*/, int /*x*/,
                                               const Array<Real, n_inputs>& point) const {
    return Rule::products(point);
  }
};

}  // namespace whorl
