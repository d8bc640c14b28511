// Integrates a particle's equations over a step, for a fluid velocity that is a polynomial in time.
#include "solver/particles/step_weights.hpp"

#include "physics/phi_functions.hpp"

namespace whorl {
namespace {

/// The fluid's velocities are taken at predicted positions, so the difference of two has an error
/// that does not shrink with the time between them. It is no good as a slope over a step that is
/// this many times longer.
constexpr double most_step_ratio = 8;

/// The weights of the fluid's earlier, present and next velocity.
using FluidWeights = Array<double, 3>;
constexpr FluidWeights earlier{1, 0, 0}, now{0, 1, 0}, next{0, 0, 1};

/// The coefficients a0, a1 and a2.
using Polynomial = Array<FluidWeights, 3>;

/// One quantity at the end of the step, as the weights of v, of a0 to a2, and of g.
struct Response {
  double own;
  Array<double, 3> fluid;
  double gravity;

  ParticleWeights to(const Polynomial& a, const ParticleLaw& law) const {
    const FluidWeights sum = fluid[0] * a[0] + fluid[1] * a[1] + fluid[2] * a[2];
    return {own, sum[0], sum[1], sum[2], gravity * law.gravity};
  }
};

}  // namespace

StepWeights step_weights(const ParticleLaw& law, StepHistory history, double dt) {
  const double ratio = history.age / dt;
  const bool has_slope = ratio * most_step_ratio >= 1;
  const FluidWeights slope = has_slope ? (1 / ratio) * (now - earlier) : FluidWeights{};
  const FluidWeights curvature =
      has_slope ? (1 / (1 + ratio)) * (next - now - slope) : FluidWeights{};
  const Polynomial predicted{now, slope, {}};
  Polynomial corrected{now, next - now - curvature, curvature};
  StepHistory next_history{dt, false};

  // A single short step, such as one that lands on a time, only extends the step before it.
  if (ratio > most_step_ratio && !history.spans_two_steps) {
    const FluidWeights over_both = (1 / (1 + ratio)) * (next - earlier);
    corrected = {next - over_both, over_both, {}};
    next_history = {history.age + dt, true};
  }

  const double z = dt / law.response_time;
  const Array<double, 4> phi = law.is_tracer() ? Array<double, 4>{} : phi_functions(z);
  const double initial_drag = phi[0] > 0 ? phi[0] / law.response_time : 0;
  const Response displacement{dt * phi[1],
                              dt * Array<double, 3>{1 - phi[1], 0.5 - phi[2], 1.0 / 3 - 2 * phi[3]},
                              dt * dt * phi[2]};
  const Response velocity{phi[0], {1 - phi[0], 1 - phi[1], 1 - 2 * phi[2]}, dt * phi[1]};
  const Response acceleration{
      -initial_drag, {initial_drag, (1 - phi[0]) / dt, 2 * (1 - phi[1]) / dt}, phi[0]};
  return {displacement.to(predicted, law), displacement.to(corrected, law),
          velocity.to(corrected, law), acceleration.to(corrected, law), next_history};
}

}  // namespace whorl
