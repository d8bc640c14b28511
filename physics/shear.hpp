// This file defines the terms that a uniform mean shear adds to the equations of the departures
// from it.
#pragma once

#include "physics/mode.hpp"

namespace whorl {

/// The mean flow U = S z e_x.
///
/// In Rogallo's (1981) frame, which moves with U, the advection U.grad of every field drops out.
/// Instead each wavevector turns, as dk/dt = -S kx e_z. What remains are the terms below.
struct MeanShear {
  double rate = 0;  ///< S

  /// Returns -(u.grad) U = -S u_z e_x, less the gradient of `pressure`. The mean, k = 0, gets
  /// nothing.
  template <class Real>
  constexpr Vec3Hat<Real> on_velocity(const Mode<Real>& mode, const Vec3Hat<Real>& u_hat) const {
    const auto k2 = static_cast<Real>(mode.k2);
    const Vec3<Real> direction = (2 * mode.k[0]) * mode.k - Vec3<Real>{k2, 0, 0};
    return (static_cast<Real>(rate) * inverse_or_zero(k2) * u_hat[2]) * direction;
  }

  /// Returns the pressure that keeps u free of divergence while k turns: lap p = -2 S du_z/dx.
  template <class Real>
  constexpr Complex<Real> pressure(const Mode<Real>& mode, const Vec3Hat<Real>& u_hat) const {
    return potential(mode, {{static_cast<Real>(-2 * rate) * u_hat[2], {}, {}}});
  }

  /// Returns the stretching (b.grad) U = S b_z e_x of a field that is frozen into the fluid. It
  /// keeps b free of divergence without any pressure.
  template <class Real>
  constexpr Vec3Hat<Real> on_magnetic_field(const Vec3Hat<Real>& b_hat) const {
    return {static_cast<Real>(rate) * b_hat[2], {}, {}};
  }
};

/// The two nodes of Gauss's rule, as shares of an interval. The mean of a decay rate at them is its
/// mean over the interval: exactly for viscosity, since k^2 is quadratic in time, and to the fourth
/// order for any other rate.
constexpr double gauss_node(int which) {
  return 0.5 + (which == 0 ? -1 : 1) * 0.288675134594812882;  // that is sqrt(3) / 6
}

}  // namespace whorl
