// Defines the functors that connect an equation set to the transforms: the load of a derived input,
// and the point kernels that form the real-space products.
#pragma once

#include "physics/passive_scalar.hpp"
#include "solver/kernels/index_maps.hpp"
#include "solver/kernels/modes.hpp"

namespace whorl {

/// The load of the inverse z transform for an input that is derived from the state, such as the
/// current in Hall MHD.
template <class Set, class Real>
struct LoadDerived : ModeMap {
  Set equations;
  Fields<Real> state;
  int which;

  Complex<Real> load(Line line, int i) const {
    const int mz = mode_number(i, layout.n[2]);
    Hats<Real, Set::n_components> values{};
    for (int field = 0; field < Set::n_components; ++field) {
      values[field] = load_if(has(line, mz), [&] { return state[field] + index(line, mz); });
    }
    return pick(which, equations.derived(mode_at<Real>(numbers(line, mz)), values));
  }

  void prefetch(Line line, int i, int count) const {
    for (int field = 0; field < Set::n_components; ++field) {
      ZMap<Real>{*this, state[field], 1}.prefetch(line, i, count);
    }
  }
};

/// Forms an equation set's products at one point of real space. The passive scalars follow the
/// set's own inputs, and their fluxes follow its products.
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
    constexpr int u = velocity_offset<Set>;
    return PassiveScalar::flux(Vec3<Real>{point[u], point[u + 1], point[u + 2]}, scalar);
  }

  /// Returns the signal rate at one point. Its maximum over the box sets the adaptive step.
  Real signal_rate(int /*row*/, int /*x*/, const Array<Real, n_inputs>& point) const {
    return equations.signal_rate(resolution, point);
  }
};

/// Forms the products of a `Rule` that has no parameters, for a diagnostic.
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
