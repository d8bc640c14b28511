// This file watches for the two reasons to stop that a run notices itself: the wall limit, and a
// STOP file in its directory.
#pragma once

#include <optional>
#include <utility>

#include "app/simulation/stop_request.hpp"
#include "io/file/files.hpp"

namespace whorl {

/// Each rank has one, and the ranks then agree on the most severe request.
class StopMonitor {
 public:
  /// `stop_file` is empty on all ranks but one.
  StopMonitor(std::optional<double> wall_limit, Path stop_file)
      : wall_limit_(wall_limit), stop_file_(std::move(stop_file)) {}

  /// Returns the more severe of the caller's request `stop` and the monitor's own. The times, in
  /// seconds, are those since the launch, of the last step, and that a checkpoint would take.
  StopRequest check(StopRequest stop, double wall, double step_seconds, double checkpoint_seconds);

 private:
  std::optional<double> wall_limit_;
  Path stop_file_;
  double last_look_ = 0;  ///< the wall time at which the STOP file was last looked for
  double longest_step_ = 0;
};

}  // namespace whorl
