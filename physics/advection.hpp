// These types compute the advection term -div(u f) alone, which the transfer spectrum of a field f
// needs. Each has only those members of an equation set that this takes. Its inputs are u followed
// by f.
#pragma once

#include "physics/navier_stokes.hpp"
#include "physics/passive_scalar.hpp"

namespace whorl {

using AdvectedVelocity = NavierStokes;

struct AdvectedScalar : PassiveScalar {
  static constexpr int n_inputs = 4;

  template <class Real>
  static constexpr Vec3<Real> products(const Array<Real, 4>& point) {
    return flux(split<3>(point).first, point[3]);
  }
};

/// For a velocity with divergence, -u.grad(f) = -div(u f) + f div(u). The last input is div(u).
struct ScalarInCompressibleFlow {
  static constexpr int n_components = 1, n_inputs = 5, n_products = 4;

  template <class Real>
  static constexpr Array<Real, 4> products(const Array<Real, 5>& point) {
    const Real f = point[3];
    return {point[0] * f, point[1] * f, point[2] * f, point[4] * f};
  }

  template <class Real>
  static constexpr Hats<Real, 1> nonlinear(const Mode<Real>& mode, const Hats<Real, 4>& hat) {
    return {hat[3] - divergence(mode, {hat[0], hat[1], hat[2]})};
  }
};

/// Advects a vector f. The products are the flux f_i u_j minus f_z u_z times the identity. The part
/// that is subtracted contributes only a gradient, which does no work on a divergence-free field.
struct AdvectedVector {
  static constexpr int n_components = 3, n_inputs = 6, n_products = 8;

  template <class Real>
  static constexpr Array<Real, 8> products(const Array<Real, 6>& point) {
    const Vec3<Real> u = split<3>(point).first;
    const Vec3<Real> f = split<3>(point).rest;
    const Real zz = f[2] * u[2];
    return {f[0] * u[0] - zz, f[0] * u[1],      f[0] * u[2],  //
            f[1] * u[0],      f[1] * u[1] - zz, f[1] * u[2],  //
            f[2] * u[0],      f[2] * u[1]};
  }

  template <class Real>
  static constexpr Vec3Hat<Real> nonlinear(const Mode<Real>& mode, const Hats<Real, 8>& flux_hat) {
    return {-divergence(mode, {flux_hat[0], flux_hat[1], flux_hat[2]}),
            -divergence(mode, {flux_hat[3], flux_hat[4], flux_hat[5]}),
            -divergence(mode, {flux_hat[6], flux_hat[7], {}})};
  }
};

}  // namespace whorl
