// This file defines the incompressible Navier-Stokes equations, with optional rotation.
#pragma once

#include "physics/damping.hpp"
#include "physics/mode.hpp"

namespace whorl {

/// du/dt + div(u u) = -grad p - 2 Omega x u + nu lap u,   div u = 0
///
/// Every other equation set derives from this one, and redefines the members to which it adds
/// terms.
struct NavierStokes {
  static constexpr const char* name = "navier-stokes";
  static constexpr Array<Field, 1> fields{{{"u", 3, ""}}};
  /// The numbers of components that are advanced in time, that are transformed to real space, and
  /// that are transformed back as products. The inputs are the state, followed by whatever
  /// `derived` returns.
  static constexpr int n_components = 3, n_inputs = 3, n_products = 5;
  /// Whether `nonlinear` passes energy from one field to another.
  static constexpr bool exchanges_nonlinearly = false;

  Damping damping;
  Vec3<double> rotation{};

  /// Returns the stress u u minus w^2 times the identity, which has five independent components
  /// instead of six. The part that is subtracted contributes only a gradient, which the pressure
  /// absorbs (Basdevant 1983).
  template <class Real>
  static constexpr Array<Real, 5> products(const Vec3<Real>& velocity) {
    const auto [u, v, w] = velocity.items;
    return {u * u - w * w, v * v - w * w, u * v, u * w, v * w};
  }

  /// Returns the force -div(stress), before the projection that removes its divergence.
  template <class Real>
  static constexpr Vec3Hat<Real> stress_force(const Mode<Real>& mode,
                                              const Hats<Real, 5>& stress_hat) {
    const auto [xx, yy, xy, xz, yz] = stress_hat.items;
    return {-divergence(mode, {xx, xy, xz}),  //
            -divergence(mode, {xy, yy, yz}),  //
            -divergence(mode, {xz, yz, {}})};
  }

  template <class Real>
  static constexpr Vec3Hat<Real> nonlinear(const Mode<Real>& mode,
                                           const Hats<Real, 5>& stress_hat) {
    return solenoidal(mode, stress_force(mode, stress_hat));
  }

  /// If this is false, `linear` is skipped, and a Runge-Kutta stage reads less memory.
  constexpr bool has_linear_terms() const { return dot(rotation, rotation) > 0; }

  template <class Real>
  constexpr Vec3Hat<Real> coriolis_force(const Vec3Hat<Real>& u_hat) const {
    return cross(convert<Real>(-2.0 * rotation), u_hat);
  }

  template <class Real>
  constexpr Vec3Hat<Real> linear(const Mode<Real>& mode, const Vec3Hat<Real>& u_hat) const {
    return solenoidal(mode, coriolis_force(u_hat));
  }

  /// These two functions serve only the output of the pressure. `isotropic_stress` returns the term
  /// w^2 that `products` subtracts, at a point. `pressure` returns a mode of p + w^2.
  template <class Real, int N>
  static constexpr Real isotropic_stress(const Array<Real, N>& point) {
    return point[2] * point[2];
  }
  template <class Real, int N, int M>
  constexpr Complex<Real> pressure(const Mode<Real>& mode, const Hats<Real, N>& state,
                                   const Hats<Real, M>& products_hat) const {
    return potential(mode, stress_force(mode, split<5>(products_hat).first) +
                               coriolis_force(split<3>(state).first));
  }

  /// Returns the linear decay rate of each field at |k|^2 = k2. The decay is integrated exactly.
  template <class Number>
  constexpr Array<Number, 1> decay(const Number& k2) const {
    return {damping.rate(k2)};
  }

  /// Returns the number of cells that a signal crosses in unit time at a point. The CFL condition
  /// limits the time step by the largest such rate.
  template <class Real>
  static Real signal_rate(const Resolution<Real>& grid, const Vec3<Real>& u) {
    return grid.cells_crossed(u);
  }

  /// Returns the highest frequency among waves whose frequency does not grow with the wavenumber.
  /// Here they are inertial waves, with frequencies up to 2 |Omega|.
  double wave_frequency() const { return 2 * sqrt(dot(rotation, rotation)); }

  /// The names of the box means. `integrands` returns one mode's contribution to each, in this
  /// order.
  static constexpr Array<const char*, 5> mean_names{"kinetic_energy", "enstrophy", "helicity",
                                                    "dissipation", "drag"};
  template <class Real>
  constexpr Array<double, 5> integrands(const Mode<Real>& mode, const Vec3Hat<Real>& u_hat) const {
    const Vec3Hat<Real> vorticity_hat = curl(mode, u_hat);
    const double u2 = inner(u_hat, u_hat);
    return {u2 / 2, inner(vorticity_hat, vorticity_hat) / 2, inner(u_hat, vorticity_hat),
            damping.viscous_rate(mode.k2) * u2, damping.drag_rate(mode.k2) * u2};
  }

  void keys(auto& deck) {
    damping.keys(deck);
    deck.optional(rotation, "rotation", "Omega in the Coriolis force -2 Omega x u");
  }
};

}  // namespace whorl
