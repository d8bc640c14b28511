#include "app/run/loop.hpp"

#include <array>

#include "app/run/progress.hpp"
#include "app/run/stop_request.hpp"
#include "app/simulation/outputs.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

/// Timing the phases of a step makes a GPU wait, so only one step in this many is timed there.
constexpr Index gpu_sampling_period = 64;

class Run {
 public:
  Run(Job& job, const Settings& settings, const Launch& launch, const LockedDirectory& lock)
      : job_(job),
        settings_(settings),
        on_gpu_(launch.device.is_gpu()),
        integrator_(job, settings, launch),
        outputs_(job, settings, lock, integrator_, timings_),
        stop_monitor_(settings.run.wall_limit,
                      job.ranks.is_root() ? lock.directory().stop_file() : "") {}

  void begin(const RestartSource* restart_source, const LaterOutputs& later) {
    const double seconds = timed([&] {
      integrator_.start(restart_source != nullptr ? restart_source->continuation()
                                                  : Continuation{});
    });
    if (restart_source != nullptr) {
      job_.log.line("read       {}, verified in {} and loaded in {}",
                    readable_bytes(checkpoint_bytes(restart_source->checkpoint.header())),
                    readable_duration(restart_source->read_seconds), readable_duration(seconds));
    }
    report_memory("memory");
    timings_.start_up = job_.since_launch.seconds();
    outputs_.begin(restart_source, later);
  }

  /// It takes a step even if it is told to halt at once, so that resubmitting always gets further.
  Exit go() {
    agree(0);
    report_progress();
    for (StopRequest stop = StopRequest::none; !integrator_.clock().is_finished();) {
      if (stop != StopRequest::none) return stop_for(stop);
      const Moment before = now_;
      stop = agree(step());
      if (progress_.is_due(now_) || integrator_.clock().is_finished()) report_progress();
      outputs_.write_due(before, now_);
    }
    return conclude(Exit::done, "finished");
  }

 private:
  /// Returns the seconds that it took.
  double step() {
    // Not the very first step on a GPU, which also loads the kernels.
    const bool sampled = !on_gpu_ || timings_.step_count % gpu_sampling_period == 1;
    profile().set_sampling(sampled);
    const double seconds = timed([&] { integrator_.step(); });
    ++timings_.step_count;
    timings_.steps += seconds;
    timings_.sampled_steps += sampled ? seconds : 0;
    progress_.count_step(seconds);
    return seconds;
  }

  /// The one collective decision of a step: what the wall time is, and whether to halt.
  StopRequest agree(double step_seconds) {
    const double wall = job_.since_launch.seconds();
    std::array votes{wall, static_cast<double>(
                               stop_monitor_.vote(wall, step_seconds, outputs_.seconds_to_stop()))};
    job_.ranks.max(votes);
    now_ = {integrator_.clock().step(), integrator_.clock().time(), votes[0]};
    return static_cast<StopRequest>(votes[1]);
  }

  void report_memory(std::string_view label) const {
    const auto bytes = static_cast<double>(integrator_.engine().backend->peak_bytes());
    job_.log.line("{:<10} {} per rank, {:.1f} bytes per point", label,
                  readable_bytes(job_.ranks.max(bytes)),
                  job_.ranks.sum(bytes) / static_cast<double>(settings_.problem.grid.points()));
  }

  void report_progress() {
    timings_.progress += timed([&] { progress_.report(integrator_, now_); });
  }

  Exit stop_for(StopRequest stop) {
    outputs_.write_checkpoint();
    const Exit status = status_after(stop, settings_.output.keep != 0);
    return conclude(status, fmt::format("{} by {}", status == Exit::paused ? "paused" : "stopped",
                                        cause_of(stop)));
  }

  Exit conclude(Exit status, std::string_view outcome) {
    timings_.report(job_, profile(), stage_count(settings_.problem.scheme));
    report_memory("peak");
    job_.log.line("{} at step {}, t = {:.6g}; the files are in {}", outcome, now_.step, now_.time,
                  settings_.output.directory.string());
    job_.ranks.on_root([&] { job_.log.sync(); });
    return status;
  }

  Profile& profile() const { return integrator_.engine().solver->profile(); }

  Job& job_;
  const Settings& settings_;
  bool on_gpu_;
  Integrator integrator_;
  Timings timings_;
  Outputs outputs_;
  StopMonitor stop_monitor_;
  Progress progress_{job_.log};
  Moment now_;
};

/// The log is the last of a run's files to be begun, so without it there is something left to do.
bool has_nothing_to_do(const Job& job, const Clock& clock, const LockedDirectory& lock,
                       const RestartSource& restart_source) {
  return clock.is_finished() && restart_source.damaged.empty() && restart_source.later.empty() &&
         job.ranks.any(job.ranks.is_root() && std::filesystem::exists(lock.directory().log()));
}

void describe_restart_source(Log& log, const RestartSource& restart_source) {
  const CheckpointHeader& stored = restart_source.checkpoint.header();
  for (const RestartSource::Damage& damage : restart_source.damaged) {
    log.line("warning: passed over a damaged checkpoint: {}", damage.message);
  }
  log.line("from       {}, at step {}, t = {:.6g}", restart_source.checkpoint.path().string(),
           stored.step, stored.time);
  for (const Change& change : restart_source.unsaved) {
    log.line(
        "note: an edit of deck.toml or an earlier launch changed {}, but no sound checkpoint holds "
        "that; it is undone unless given as KEY=VALUE",
        describe(change));
  }
}

/// Whether the last launch was told to write no checkpoints. Its outputs are then not what a kill
/// has left, and may be the result that the user wanted.
bool last_launch_kept_no_checkpoint(const RunDirectory& directory) {
  try {
    const Deck deck = load_deck(Communicator::self(), directory.deck(), {});
    const Entry* keep = deck.find("output.checkpoints.keep");
    return keep != nullptr && to_text(keep->value) == "0";
  } catch (const Error&) {
    return false;  // the deck is only a record
  }
}

/// A finished run takes no step. But if it was extended and then killed before its next checkpoint,
/// it has outputs past its end, and those are removed.
Exit leave_finished(Job& job, const Settings& settings, const LockedDirectory& lock,
                    const RestartSource& restart_source, const LaterOutputs& later,
                    const Clock& clock) {
  const RunDirectory& directory = lock.directory();
  lock.write([&] {
    const bool is_stale = later.any() && !last_launch_kept_no_checkpoint(directory);
    if (is_stale) job.log.line("whorl {}: the run has outputs past its last checkpoint", version);
    describe_restart_source(job.log, restart_source);
    if (is_stale) {
      if (!is_same_file(directory.deck(), settings.deck_path)) {
        directory.write_deck(restart_source.checkpoint.header().deck);
      }
      job.log.keep_in(directory.log());
      later.remove(job.log);
    }
    job.log.line(
        "the run has reached {0}, so nothing is done or changed{1}; a later {0} extends it, and "
        "{0}= removes that limit",
        clock.limit_reached(), is_stale ? " beyond that" : "");
    job.log.sync();
  });
  return Exit::done;
}

void describe_changes(Log& log, const RestartSource& restart_source) {
  for (const Change& change : restart_source.changes) log.line("changed    {}", describe(change));
  for (const std::string& remark : restart_source.remarks) log.line("{}", remark);
}

}  // namespace

Exit carry_out(Job& job, const Settings& settings, const LockedDirectory& lock,
               const RestartSource* restart_source) {
  Clock clock(settings.time);
  if (restart_source != nullptr) clock.restore(restart_source->checkpoint.header());
  LaterOutputs later(lock.directory());
  if (restart_source != nullptr && restart_source->in_place) {
    job.ranks.on_root([&] { later.find_after(clock.step()); });
    if (has_nothing_to_do(job, clock, lock, *restart_source)) {
      return leave_finished(job, settings, lock, *restart_source, later, clock);
    }
  }
  const Launch launch = plan_launch(job, settings);
  describe_launch(job.log, settings, launch);
  if (restart_source != nullptr) {
    describe_restart_source(job.log, *restart_source);
    describe_changes(job.log, *restart_source);
  }
  try {
    Run run(job, settings, launch, lock);
    run.begin(restart_source, later);
    return run.go();
  } catch (const std::exception& exception) {
    job.log.record(fmt::format("whorl: {}\n", as_error(exception).what()));
    throw;
  }
}

}  // namespace whorl
