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

  /// Returns the decay rate diffusivity k^2 + hyper k^2p. A Number is a double, or a SIMD vector of
  /// them.
  template <class Number>
  constexpr Number diffusive_rate(double diffusivity, double hyper, const Number& k2) const {
    const double coefficient = hyper == like_velocity ? hyperviscosity : hyper;
    return diffusivity * k2 + (coefficient > 0 ? coefficient * power(k2, hyperviscosity_order) : 0);
  }

  template <class Number>
  constexpr Number viscous_rate(const Number& k2) const {
    return diffusive_rate(viscosity, hyperviscosity, k2);
  }

  /// Returns alpha k^-2q. Like every other term, drag does not act on the mean flow (k = 0).
  template <class Number>
  constexpr Number drag_rate(const Number& k2) const {
    if (drag == 0) return 0;
    return if_less(0, k2, [&] { return drag / power(k2, drag_order); }, [] { return Number{0}; });
  }

  template <class Number>
  constexpr Number rate(const Number& k2) const {
    return viscous_rate(k2) + drag_rate(k2);
  }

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
