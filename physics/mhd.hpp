// This file defines the equations of incompressible magnetohydrodynamics (MHD). The magnetic field
// B = B0 + b is measured as an Alfven velocity.
#pragma once

#include "physics/navier_stokes.hpp"

namespace whorl {

/// du/dt + div(u u - b b) = -grad P + (B0.grad) b - 2 Omega x u + nu lap u
/// db/dt = curl(u x b) + (B0.grad) u + eta lap b,   div b = 0
///
/// The mean field B0 is treated as a linear term. In the products, its round-off error would swamp
/// a weak b.
struct Mhd : NavierStokes {
  static constexpr const char* name = "mhd";
  static constexpr Array<Field, 2> fields{{{"u", 3, ""}, {"b", 3, "magnetic_"}}};
  static constexpr int n_components = 6, n_inputs = 6, n_products = 8;
  static constexpr bool exchanges_nonlinearly = true;

  double resistivity = 0;
  double hyperresistivity = Damping::like_velocity;
  Vec3<double> mean_field{};

  template <class Real>
  static constexpr Array<Real, 8> products(const Array<Real, 6>& point) {
    const auto [u, b] = split<3>(point);
    return join(NavierStokes::products(u) - NavierStokes::products(b), cross(u, b));
  }

  template <class Real>
  static constexpr Hats<Real, 6> nonlinear(const Mode<Real>& mode,
                                           const Hats<Real, 8>& products_hat) {
    const auto [stress_hat, emf_hat] = split<5>(products_hat);
    return join(NavierStokes::nonlinear(mode, stress_hat), curl(mode, emf_hat));
  }

  constexpr bool has_linear_terms() const {
    return NavierStokes::has_linear_terms() || dot(mean_field, mean_field) > 0;
  }

  /// Returns i k.B0, which is the operator B0.grad in Fourier space.
  template <class Real>
  constexpr Complex<Real> along_mean_field(const Mode<Real>& mode) const {
    return {0, dot(mode.k, convert<Real>(mean_field))};
  }

  template <class Real>
  constexpr Hats<Real, 6> linear(const Mode<Real>& mode, const Hats<Real, 6>& state) const {
    const auto [u_hat, b_hat] = split<3>(state);
    return join(NavierStokes::linear(mode, u_hat) + along_mean_field(mode) * b_hat,
                along_mean_field(mode) * u_hat);
  }

  /// The total pressure P includes the magnetic pressure b.b / 2 + B0.b. This function and
  /// `pressure` remove it, so that the output is the fluid's pressure.
  template <class Real>
  static constexpr Real isotropic_stress(const Array<Real, 6>& point) {
    const Vec3<Real> b = split<3>(point).rest;
    return NavierStokes::isotropic_stress(point) - NavierStokes::isotropic_stress(b) +
           dot(b, b) / 2;
  }
  template <class Real>
  constexpr Complex<Real> pressure(const Mode<Real>& mode, const Hats<Real, 6>& state,
                                   const Hats<Real, 8>& products_hat) const {
    return NavierStokes::pressure(mode, state, products_hat) -
           dot(convert<Real>(mean_field), split<3>(state).rest);
  }

  template <class Number>
  constexpr Array<Number, 2> decay(const Number& k2) const {
    return {damping.rate(k2), damping.diffusive_rate(resistivity, hyperresistivity, k2)};
  }

  template <class Real>
  Real signal_rate(const Resolution<Real>& grid, const Array<Real, 6>& point) const {
    const auto [u, b] = split<3>(point);
    return grid.cells_crossed(u) + grid.cells_crossed(b + convert<Real>(mean_field));
  }

  /// `magnetic_potential` is <a.a> / 2, where b = curl a and div a = 0. It is an invariant of ideal
  /// two-dimensional MHD.
  static constexpr auto mean_names =
      join(NavierStokes::mean_names,
           Array<const char*, 5>{"magnetic_energy", "cross_helicity", "magnetic_helicity",
                                 "magnetic_potential", "magnetic_dissipation"});
  template <class Real>
  constexpr Array<double, 10> integrands(const Mode<Real>& mode, const Hats<Real, 6>& state) const {
    const auto [u_hat, b_hat] = split<3>(state);
    const double b2 = inner(b_hat, b_hat);
    const double inverse_k2 = inverse_or_zero(mode.k2);
    return join(
        NavierStokes::integrands(mode, u_hat),
        Array<double, 5>{b2 / 2, inner(u_hat, b_hat), inverse_k2 * inner(curl(mode, b_hat), b_hat),
                         inverse_k2 * b2 / 2, decay(mode.k2)[1] * b2});
  }

  void keys(auto& deck) {
    NavierStokes::keys(deck);
    deck.required(resistivity, "resistivity", "magnetic diffusivity eta").at_least(0);
    deck.if_given(hyperresistivity, "hyperresistivity",
                  "the hyperdiffusion coefficient of b; hyperviscosity if not given")
        .at_least(0);
    deck.optional(mean_field, "mean_field", "B0 in B = B0 + b, as an Alfven velocity");
  }
};

}  // namespace whorl
