// Computes the weights of a particle's step, which takes one interpolation of the velocity.
//
// The flow takes its step first. Each particle's position is then predicted, the fluid's new
// velocity is interpolated there, and the position is corrected. In both parts, the fluid's
// velocity along the path is taken as a polynomial in s = (t - t_n) / dt,
//
//     u(s) = a0 + a1 s + a2 s^2,
//
// through its known values: the last two for the prediction, and also the new one for the
// correction. The equations dx/dt = v and dv/dt = (u - v) / tau + g are solved exactly for that u.
// With z = dt / tau and the functions phi_k(z) of physics/phi_functions.hpp,
//
//     v(1) = phi0 v + (1 - phi0) a0 + (1 - phi1) a1 + (1 - 2 phi2) a2 + dt phi1 g,
//     x(1) = x + dt (phi1 v + (1 - phi1) a0 + (1/2 - phi2) a1 + (1/3 - 2 phi3) a2 + dt phi2 g).
//
// All phi_k vanish as tau goes to 0. For a tracer that leaves the Adams-Bashforth predictor of
// second order and the Adams-Moulton corrector of third order, for unequal steps. The first step
// has no history, and is Heun's. Its error is of third order too.
#pragma once

#include "solver/kernels/particle_kernels.hpp"
#include "solver/problem/particle_law.hpp"

namespace whorl {

/// When the earlier of the fluid's velocities was taken.
struct StepHistory {
  double age = 0;  ///< how long before the present one, or 0 if there is none
  bool spans_two_steps = false;
};

struct StepWeights {
  ParticleWeights predicted_displacement, displacement, velocity, acceleration;
  StepHistory next_history;
};

StepWeights step_weights(const ParticleLaw& law, StepHistory history, double dt);

}  // namespace whorl
