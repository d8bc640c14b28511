// How long a step the forces allow. The CFL number knows only of the flow that is already there.
#pragma once

#include <functional>
#include <vector>

#include "core/grid.hpp"

namespace whorl {

/// What the choice of a step needs to know of one force.
struct ForceStrength {
  /// What the forced field is to the fastest signal.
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

  /// The cells that the speed which the forces could give within a step would cross in it.
  double cells_crossed(double time, double dt) const;

  /// Halves `dt` until those are no more than `cfl`, and the step follows every envelope. It may be
  /// what a target has left of the `usual` step.
  double shorten(double time, double dt, double usual) const;

 private:
  std::vector<ForceStrength> strengths_;
  double cells_per_length_ = 0;
  double cfl_ = 0;
};

}  // namespace whorl
