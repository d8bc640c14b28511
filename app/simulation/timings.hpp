// This file accounts for a run's wall time, for the table at the end of the log.
#pragma once

#include <string>
#include <vector>

#include "app/job.hpp"
#include "solver/backend/profile.hpp"

namespace whorl {

/// Where a run's wall time has gone, in seconds.
struct Timings {
  struct Output {
    std::string name;
    double first;  ///< the first write, which also makes the plans
    double later = 0;
    Index count = 1;
  };

  double start_up = 0;
  double progress = 0;
  std::vector<Output> outputs;
  double checkpoints = 0;
  double steps = 0;
  Index step_count = 0;

  /// The time of the steps whose phases were timed. Their shares are applied to all steps.
  double sampled_steps = 0;

  void count_output(const std::string& name, double seconds);

  /// Logs the table, with the root's times.
  void report(Job& job, const Profile& profile, int stages) const;
};

}  // namespace whorl
