// This file defines viscosity, hyperviscosity and large-scale drag, which all equation sets share.
#pragma once

#include "core/portable.hpp"

namespace whorl {

/// The linear damping of the velocity: du_hat/dt = -(nu k^2 + nu_h k^2p + alpha k^-2q) u_hat.
/// The other fields use the same nu_h, unless the deck gives them a coefficient of their own.
struct Damping {
  /// As a field's hyperdiffusion coefficient, this value means "use the hyperviscosity".
  static constexpr double like_velocity = -1;

  double viscosity = 0;
  double hyperviscosity = 0;
  double drag = 0;
  int hyperviscosity_order = 2;
  int drag_order = 0;
  double hyperdiffusivity = like_velocity;  ///< applies to every scalar

  /// Returns the decay rate diffusivity k^2 + hyper k^2p.
  constexpr double diffusive_rate(double diffusivity, double hyper, double k2) const {
    const double coefficient = hyper == like_velocity ? hyperviscosity : hyper;
    return diffusivity * k2 + (coefficient > 0 ? coefficient * power(k2, hyperviscosity_order) : 0);
  }

  constexpr double viscous_rate(double k2) const {
    return diffusive_rate(viscosity, hyperviscosity, k2);
  }

  /// Returns alpha k^-2q. Like every other term, drag does not act on the mean flow (k = 0).
  constexpr double drag_rate(double k2) const {
    return drag > 0 && k2 > 0 ? drag / power(k2, drag_order) : 0;
  }

  constexpr double rate(double k2) const { return viscous_rate(k2) + drag_rate(k2); }

  void keys(auto& deck) {
    deck.required(viscosity, "viscosity", "kinematic viscosity nu").at_least(0);
    deck.optional(hyperviscosity, "hyperviscosity",
                  "nu_h in the decay rate nu_h |k|^(2p), which applies to every field")
        .at_least(0);
    deck.optional(hyperviscosity_order, "hyperviscosity_order", "p in nu_h |k|^(2p)")
        .between(1, 16);
    deck.optional(drag, "drag", "alpha in the velocity's decay rate alpha |k|^(-2q)").at_least(0);
    deck.optional(drag_order, "drag_order", "q in alpha |k|^(-2q)").between(0, 16);
  }
};

}  // namespace whorl
