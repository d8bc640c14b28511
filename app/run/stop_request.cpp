#include "app/run/stop_request.hpp"

#include <algorithm>

namespace whorl {
namespace {

/// A parallel file system can take longer to answer than a step takes.
constexpr double seconds_between_looks = 0.2;

/// For the launcher, whose clock started before this one, and for shutting down.
double margin(double wall_limit) { return std::min(0.02 * wall_limit, 60.0); }

}  // namespace

Halt Lookout::vote(double wall, double step_seconds, double checkpoint_seconds) {
  Halt halt = signalled_halt();
  longest_step_ = std::max(longest_step_, step_seconds);
  // Another step and the checkpoint must fit, even at half the speed so far.
  if (wall_limit_ &&
      wall + 2 * (longest_step_ + checkpoint_seconds) + margin(*wall_limit_) >= *wall_limit_) {
    halt = std::max(halt, Halt::wall_limit);
  }
  // Always look before a pause, which would have the run resubmitted.
  if (!stop_file_.empty() && (halt != Halt::none || wall - last_look_ >= seconds_between_looks)) {
    last_look_ = wall;
    if (std::error_code unreachable; std::filesystem::exists(stop_file_, unreachable)) {
      halt = std::max(halt, Halt::stop_file);
    }
  }
  return halt;
}

std::string_view cause_of(Halt halt) {
  if (halt == Halt::wall_limit) return "the wall limit";
  return halt == Halt::stop_file ? "the STOP file" : "a signal";
}

Exit status_after(Halt halt, bool has_checkpoint) {
  return halt < Halt::stop_file && has_checkpoint ? Exit::paused : Exit::stopped;
}

}  // namespace whorl
