// This file warns when a step is too long for the decay of some modes. No step length makes the
// decay itself wrong or unstable, but the response of such a mode to what drives it can come out
// wrong.
#pragma once

#include <string>
#include <vector>

#include "app/settings/settings.hpp"
#include "io/file/log.hpp"
#include "solver/stepping/solver.hpp"

namespace whorl {

class StiffnessWarnings {
 public:
  StiffnessWarnings(Log& log, const Settings& settings);

  /// Gives each warning at most once. `end` is where the step has taken the run.
  void after_step(const Step& step, Instant end);

  /// Warns once that a fixed step is longer than the `limit` that StiffStepLimit sets.
  void fixed_step_exceeds(double limit, Index step);
  /// The same for the limit that it sets under a mean shear.
  void fixed_step_outruns_shear(double limit);

 private:
  struct RandomForce {
    std::string field;
    Stochastic law;
    double fastest_decay;  ///< in its band
  };

  void check_scheme(const Step& step, Instant end);
  /// Returns whether it has warned.
  bool check_force(const RandomForce& force, double dt, Instant end) const;

  Log& log_;
  Scheme scheme_;
  const char* step_key_;  ///< "time.dt" or "time.max_dt", whichever shortens the step
  bool has_several_fields_;
  double fastest_decay_;
  bool has_logged_scheme_ = false;
  bool has_warned_of_fixed_step_ = false;
  bool has_warned_of_shear_ = false;
  std::vector<RandomForce> unwarned_forces_;
};

}  // namespace whorl
