#include "app/run/stop_request.hpp"

#include <algorithm>

namespace whorl {
namespace {

/// A parallel file system can take longer to answer than a step takes.
constexpr double seconds_between_looks = 0.2;

/// For the launcher, whose clock started before this one, and for shutting down.
double margin(double wall_limit) { return std::min(0.02 * wall_limit, 60.0); }

}  // namespace

StopRequest StopMonitor::vote(double wall, double step_seconds, double checkpoint_seconds) {
  StopRequest stop = signalled_stop();
  longest_step_ = std::max(longest_step_, step_seconds);
  // Another step and the checkpoint must fit, even at half the speed so far.
  if (wall_limit_ &&
      wall + 2 * (longest_step_ + checkpoint_seconds) + margin(*wall_limit_) >= *wall_limit_) {
    stop = std::max(stop, StopRequest::wall_limit);
  }
  // Always look before a pause, which would have the run resubmitted.
  if (!stop_file_.empty() &&
      (stop != StopRequest::none || wall - last_look_ >= seconds_between_looks)) {
    last_look_ = wall;
    if (std::error_code unreachable; std::filesystem::exists(stop_file_, unreachable)) {
      stop = std::max(stop, StopRequest::stop_file);
    }
  }
  return stop;
}

std::string_view cause_of(StopRequest stop) {
  if (stop == StopRequest::wall_limit) return "the wall limit";
  return stop == StopRequest::stop_file ? "the STOP file" : "a signal";
}

Exit status_after(StopRequest stop, bool has_checkpoint) {
  return stop < StopRequest::stop_file && has_checkpoint ? Exit::paused : Exit::stopped;
}

}  // namespace whorl
