// This file has Simulation::run, the loop that steps a simulation to its end or to an early stop.
#include <cmath>

#include "app/run/progress.hpp"
#include "app/run/stop_monitor.hpp"
#include "app/simulation/simulation.hpp"
#include "app/simulation/simulation_state.hpp"

namespace whorl {
namespace {

class RunLoop {
 public:
  RunLoop(SimulationState& state, const StopSource& stop, std::optional<double> until)
      : state_(state),
        stop_(stop),
        until_(until),
        monitor_(state.settings().run.wall_limit,
                 job_.ranks.is_root() && state.directory() != nullptr
                     ? state.directory()->stop_file()
                     : "") {}

  /// At least one step is taken even if a stop is requested at once, so that every job of a chain
  /// gets further. A caller may give many times to stop at, so arriving at one is not logged.
  Outcome run() {
    if (!until_) report_progress();
    for (StopRequest request = StopRequest::none; !is_finished();) {
      if (request != StopRequest::none) return stop_for(request);
      if (until_ && state_.clock().has_reached(*until_)) return Outcome::arrived;
      const double seconds = state_.take_step();
      progress_.count_step(seconds);
      request = state_.agree(monitor_.check(stop_.poll(), job_.since_launch.seconds(), seconds,
                                            state_.seconds_to_stop()));
      if (progress_.is_due(state_.now()) || is_finished()) report_progress();
      state_.write_due_outputs();
    }
    log_summary("finished");
    return Outcome::finished;
  }

 private:
  bool is_finished() const { return state_.clock().is_finished(); }

  void report_progress() {
    state_.timings().progress +=
        timed([&] { progress_.report(state_.integrator(), state_.now()); });
  }

  /// Only a run that has a checkpoint to go on from counts as paused, and asks to be resubmitted.
  Outcome stop_for(StopRequest request) {
    state_.write_checkpoint();
    const bool is_paused = request < StopRequest::stop_file && state_.keeps_checkpoints();
    log_summary(fmt::format("{} by {}", is_paused ? "paused" : "stopped", cause_of(request)));
    return is_paused ? Outcome::paused : Outcome::stopped;
  }

  std::string cause_of(StopRequest request) const {
    if (request == StopRequest::wall_limit) return "the wall limit";
    return request == StopRequest::stop_file ? "the STOP file" : stop_.name;
  }

  void log_summary(std::string_view outcome) {
    const Settings& settings = state_.settings();
    state_.timings().report(job_, state_.integrator().engine().solver->profile(),
                            stage_count(settings.problem.scheme));
    state_.log_memory("peak");
    job_.log.line("{} at step {}, t = {:.6g}; {}", outcome, state_.now().step, state_.now().time,
                  state_.directory() != nullptr
                      ? "the files are in " + settings.output.directory.string()
                      : "no files were written");
    job_.ranks.on_root([&] { job_.log.sync(); });
  }

  SimulationState& state_;
  Job& job_ = state_.job();
  const StopSource& stop_;
  std::optional<double> until_;
  StopMonitor monitor_;
  Progress progress_{job_.log, state_.now()};
};

void check_goal(const Clock& clock, const TimeSettings& time, std::optional<double> until) {
  if (!until) {
    if (time.end || time.steps) return;
    throw BadInput("the deck has no time.end or time.steps, so give the time to run until");
  }
  const double round_off = 1e-12 * std::abs(*until);
  if (!std::isfinite(*until) || *until + round_off < clock.time()) {
    throw BadInput("cannot run until t = {}, because it is now t = {}", *until, clock.time());
  }
  if (time.end && *until - round_off > *time.end) {
    throw BadInput("cannot run until t = {}, because time.end is {}; change or remove that first",
                   *until, *time.end);
  }
}

}  // namespace

Outcome Simulation::run(const StopSource& stop, std::optional<double> until) {
  const std::string call = until ? fmt::format("run until t = {}", *until) : "run to the end";
  state_->require_same(call);
  check_goal(state_->clock(), settings().time, until);
  if (state_->had_nothing_to_do()) return Outcome::finished;
  Outcome outcome{};
  state_->command(call, [&] {
    state_->agree(StopRequest::none);
    state_->integrator().land_a_step_on(until);
    outcome = RunLoop(*state_, stop, until).run();
    state_->integrator().land_a_step_on(std::nullopt);
  });
  return outcome;
}

}  // namespace whorl
