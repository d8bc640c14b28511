// This file defines the equation of a passive scalar c with a uniform mean gradient G.
#pragma once

#include "physics/damping.hpp"
#include "physics/mode.hpp"

namespace whorl {

/// dc/dt + div(u c) = -G.u + kappa lap c
///
/// The members are those of an equation set, except that the linear term, `driven_by`, takes the
/// velocity as its argument.
struct PassiveScalar {
  static constexpr Array<Field, 1> fields{{{"", 1, ""}}};
  static constexpr int n_components = 1, n_inputs = 1, n_products = 3;
  static constexpr bool exchanges_nonlinearly = false;

  double diffusivity = 0;
  Vec3<double> mean_gradient{};
  Damping damping{};  ///< a copy of the flow's, for the hyperdiffusion

  template <class Real>
  static constexpr Vec3<Real> flux(const Vec3<Real>& u, Real c) {
    return c * u;
  }

  template <class Real>
  static constexpr Hats<Real, 1> nonlinear(const Mode<Real>& mode, const Vec3Hat<Real>& flux_hat) {
    return {-divergence(mode, flux_hat)};
  }

  constexpr bool has_linear_terms() const { return dot(mean_gradient, mean_gradient) > 0; }

  template <class Real>
  constexpr Hats<Real, 1> driven_by(const Vec3Hat<Real>& u_hat) const {
    return {-dot(convert<Real>(mean_gradient), u_hat)};
  }

  template <class Number>
  constexpr Array<Number, 1> decay(const Number& k2) const {
    return {damping.diffusive_rate(diffusivity, damping.hyperdiffusivity, k2)};
  }

  /// In the outputs these names follow the scalar's own, as in dye_energy.
  static constexpr Array<const char*, 2> mean_names{"energy", "dissipation"};
  template <class Real>
  constexpr Array<double, 2> integrands(const Mode<Real>& mode, const Hats<Real, 1>& c_hat) const {
    return {inner(c_hat, c_hat) / 2, decay(mode.k2)[0] * inner(c_hat, c_hat)};
  }

  void keys(auto& deck) {
    deck.required(diffusivity, "diffusivity", "kappa of this passive scalar").at_least(0);
    deck.optional(mean_gradient, "mean_gradient", "G in the source -G.u");
  }
};

}  // namespace whorl
