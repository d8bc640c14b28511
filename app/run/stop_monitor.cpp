#include "app/run/stop_monitor.hpp"

#include <algorithm>

namespace whorl {
namespace {

/// A parallel file system can take longer to answer than a step takes.
constexpr double seconds_between_looks = 0.2;

/// The seconds to leave for shutting down, and because the scheduler's clock started before ours.
double margin(double wall_limit) { return std::min(0.02 * wall_limit, 60.0); }

}  // namespace

StopRequest StopMonitor::check(StopRequest stop, double wall, double step_seconds,
                               double checkpoint_seconds) {
  longest_step_ = std::max(longest_step_, step_seconds);
  // Another step and the checkpoint must fit, even at half the speed so far.
  if (wall_limit_ &&
      wall + 2 * (longest_step_ + checkpoint_seconds) + margin(*wall_limit_) >= *wall_limit_) {
    stop = std::max(stop, StopRequest::wall_limit);
  }
  // The file is always looked for before a pause, since a paused run would be resubmitted.
  if (!stop_file_.empty() &&
      (stop != StopRequest::none || wall - last_look_ >= seconds_between_looks)) {
    last_look_ = wall;
    if (std::error_code unreachable; std::filesystem::exists(stop_file_, unreachable)) {
      stop = std::max(stop, StopRequest::stop_file);
    }
  }
  return stop;
}

}  // namespace whorl
