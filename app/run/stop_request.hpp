#pragma once

#include <string_view>

#include "app/cli/signals.hpp"
#include "app/settings/settings.hpp"
#include "core/error.hpp"

namespace whorl {

/// One rank's view of whether the run should halt. The ranks take the weightiest of their views.
class StopMonitor {
 public:
  /// `stop_file` is empty on all ranks but one.
  StopMonitor(std::optional<double> wall_limit, Path stop_file)
      : wall_limit_(wall_limit), stop_file_(std::move(stop_file)) {}

  /// Given the seconds since the launch, and those that the last step took and a checkpoint would.
  StopRequest vote(double wall, double step_seconds, double checkpoint_seconds);

 private:
  std::optional<double> wall_limit_;
  Path stop_file_;
  double last_look_ = 0;
  double longest_step_ = 0;
};

/// "the wall limit"
std::string_view cause_of(StopRequest stop);

/// A run is paused, and asks to be resubmitted, only if it has a checkpoint to go on from.
Exit status_after(StopRequest stop, bool has_checkpoint);

}  // namespace whorl
