// Estimates how fast the terms that are not integrated exactly can change the fields, so that the
// time step can heed them.
//
// At each point, the terms are linearised about the fields there. J_fg is the fastest rate at which
// a wave in the field g drives the field f, and the estimate is the largest of
//
//     J_ff + sum over other fields g of sqrt(J_fg J_gf)
//
// and of the geometric means of J around longer cycles, such as (J_fg J_gh J_hf)^(1/3). None of
// these depends on the units of the fields. Short waves need only be stable, but long ones
// hold the energy and must be accurate. So growth, and the coupling of two components at the
// largest scales, count several times over. Advection by the velocity is left to the CFL condition.
#pragma once

#include "formula/system.hpp"
#include "formula/terms.hpp"

namespace whorl::formula {

/// Wavevectors at the two ends of those that a grid retains.
struct WavevectorRange {
  std::vector<Vec3<double>> lowest, highest;
};

/// `terms` has those of each component of the state. The result is an expression in real space.
Node fastest_explicit_rate(const System& system, const ModeSymbols& mode,
                           const std::vector<Terms>& terms, const WavevectorRange& range,
                           bool rewrites);

}  // namespace whorl::formula
