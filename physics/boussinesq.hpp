// This file defines the Boussinesq equations of a stratified fluid, with the buoyancy theta.
#pragma once

#include "physics/navier_stokes.hpp"
#include "physics/passive_scalar.hpp"

namespace whorl {

/// du/dt + div(u u) = -grad p + theta e_z - 2 Omega x u + nu lap u
/// dtheta/dt + div(u theta) = -N2 u_z + kappa lap theta
struct Boussinesq : NavierStokes {
  static constexpr const char* name = "boussinesq";
  static constexpr Array<Field, 2> fields{{{"u", 3, ""}, {"theta", 1, "theta_", true}}};
  static constexpr int n_components = 4, n_inputs = 4, n_products = 8;

  double diffusivity = 0;
  double stratification = 0;

  /// Returns the equation of theta, which is that of a passive scalar with the mean gradient N2
  /// e_z.
  constexpr PassiveScalar scalar() const { return {diffusivity, {0, 0, stratification}, damping}; }

  template <class Real>
  static constexpr Array<Real, 8> products(const Array<Real, 4>& point) {
    const auto [u, theta] = split<3>(point);
    return join(NavierStokes::products(u), PassiveScalar::flux(u, theta[0]));
  }

  template <class Real>
  static constexpr Hats<Real, 4> nonlinear(const Mode<Real>& mode,
                                           const Hats<Real, 8>& products_hat) {
    const auto [stress_hat, flux_hat] = split<5>(products_hat);
    return join(NavierStokes::nonlinear(mode, stress_hat),
                PassiveScalar::nonlinear(mode, flux_hat));
  }

  static constexpr bool has_linear_terms() { return true; }

  template <class Real>
  constexpr Hats<Real, 4> linear(const Mode<Real>& mode, const Hats<Real, 4>& state) const {
    const auto [u_hat, theta_hat] = split<3>(state);
    return join(NavierStokes::linear(mode, u_hat) + solenoidal(mode, {{{}, {}, theta_hat[0]}}),
                scalar().driven_by(u_hat));
  }

  template <class Real>
  constexpr Complex<Real> pressure(const Mode<Real>& mode, const Hats<Real, 4>& state,
                                   const Hats<Real, 8>& products_hat) const {
    return NavierStokes::pressure(mode, state, products_hat) +
           potential(mode, {{{}, {}, state[3]}});
  }

  template <class Number>
  constexpr Array<Number, 2> decay(const Number& k2) const {
    return join(NavierStokes::decay(k2), scalar().decay(k2));
  }

  /// Returns the rate that limits the time step at a point. It includes buoyancy, which carries a
  /// parcel from rest across a cell in a time of about sqrt(dz / theta).
  template <class Real>
  static Real signal_rate(const Resolution<Real>& grid, const Array<Real, 4>& point) {
    const auto [u, theta] = split<3>(point);
    return greater(grid.cells_crossed(u), sqrt(grid.cells_crossed({0, 0, theta[0]})));
  }

  double wave_frequency() const {
    return greater(NavierStokes::wave_frequency(), sqrt(fabs(stratification)));
  }

  /// `potential_energy` is <theta^2> / (2 N2), so it is undefined without stratification.
  static constexpr auto mean_names =
      join(NavierStokes::mean_names,
           Array<const char*, 3>{"theta_energy", "theta_dissipation", "potential_energy"});
  template <class Real>
  constexpr Array<double, 8> integrands(const Mode<Real>& mode, const Hats<Real, 4>& state) const {
    const auto [u_hat, theta_hat] = split<3>(state);
    const auto [energy, dissipation] = scalar().integrands(mode, theta_hat).items;
    return join(NavierStokes::integrands(mode, u_hat),
                Array<double, 3>{energy, dissipation, energy / stratification});
  }

  void keys(auto& deck) {
    NavierStokes::keys(deck);
    deck.required(diffusivity, "diffusivity", "kappa of the buoyancy theta").at_least(0);
    deck.optional(stratification, "stratification",
                  "N^2; the squared buoyancy frequency, negative if unstable");
  }
};

}  // namespace whorl
