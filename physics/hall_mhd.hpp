// This file defines the equations of incompressible Hall magnetohydrodynamics.
#pragma once

#include "physics/mhd.hpp"

namespace whorl {

/// MHD in which the magnetic field is frozen into the electrons. They move with the velocity u - d
/// j, where d is the ion inertial length:
///
/// db/dt = curl((u - d j) x b) + (B0.grad) (u - d j) + eta lap b,   j = curl b
struct HallMhd : Mhd {
  static constexpr const char* name = "hall-mhd";
  static constexpr int n_inputs = 9;

  double hall_length = 0;

  /// Returns d j, which goes to real space along with u and b.
  template <class Real>
  constexpr Vec3Hat<Real> derived(const Mode<Real>& mode, const Hats<Real, 6>& state) const {
    return static_cast<Real>(hall_length) * curl(mode, split<3>(state).rest);
  }

  template <class Real>
  static constexpr Array<Real, 8> products(const Array<Real, 9>& point) {
    const auto [state, drift] = split<6>(point);
    const auto [u, b] = split<3>(state);
    return join(NavierStokes::products(u) - NavierStokes::products(b), cross(u - drift, b));
  }

  template <class Real>
  constexpr Hats<Real, 6> linear(const Mode<Real>& mode, const Hats<Real, 6>& state) const {
    return Mhd::linear(mode, state) -
           join(Vec3Hat<Real>{}, along_mean_field(mode) * derived(mode, state));
  }

  /// Adds the frequency of the fastest whistler wave, d |B| k^2, to the signal rate of MHD.
  template <class Real>
  Real signal_rate(const Resolution<Real>& grid, const Array<Real, 9>& point) const {
    const Array<Real, 6> state = split<6>(point).first;
    const Vec3<Real> field = split<3>(state).rest + convert<Real>(mean_field);
    return Mhd::signal_rate(grid, state) +
           static_cast<Real>(hall_length) * sqrt(dot(field, field)) * grid.largest_k2;
  }

  void keys(auto& deck) {
    Mhd::keys(deck);
    deck.required(hall_length, "hall_length", "the ion inertial length d").at_least(0);
  }
};

}  // namespace whorl
