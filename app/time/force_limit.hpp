// This file limits the step by the forces. The CFL condition sees only the current velocity, so a
// strong force on a fluid at rest would pass it with any step.
#pragma once

#include <functional>
#include <vector>

#include "core/grid.hpp"

namespace whorl {

/// What the choice of a step needs to know of one force.
struct ForceStrength {
  /// How the forced field adds to the signal speed: not at all, directly as u and b do, or through
  /// the acceleration that it causes, as a buoyant scalar does.
  enum class Effect { none, speed, acceleration };

  Effect effect = Effect::none;
  double rms = 0;    ///< of a pattern, which the envelope multiplies
  double power = 0;  ///< of a stochastic force
  double correlation_time = 0;
  std::function<double(double time)> envelope = [](double /*time*/) { return 1.0; };
};

class ForceLimit {
 public:
  ForceLimit() = default;
  ForceLimit(std::vector<ForceStrength> strengths, const Grid& grid, double cfl);

  /// Returns the CFL number of the speed that the forces alone could add during a step of `dt`.
  double cells_crossed(double time, double dt) const;

  /// Halves `dt` until that CFL number is at most time.cfl, and the step resolves every envelope.
  /// `usual` is the step before it was cut to land on a target time.
  double shorten(double time, double dt, double usual) const;

 private:
  std::vector<ForceStrength> strengths_;
  double cells_per_length_ = 0;
  double cfl_ = 0;
};

}  // namespace whorl
