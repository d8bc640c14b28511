#include "app/simulation/outputs.hpp"

#include "app/simulation/perturbation.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

/// A cautious speed for one node's disk, in bytes per second, until a write has been timed.
constexpr double slow_disk = 100e6;

}  // namespace

Outputs::Outputs(Job& job, const Settings& settings, const LockedDirectory& lock,
                 Integrator& integrator, Timings& timings)
    : job_(job),
      settings_(settings),
      lock_(lock),
      directory_(lock.directory()),
      integrator_(integrator),
      timings_(timings),
      recorders_(make_recorders(job, settings, lock, integrator)),
      diagnostic_tables_(std::make_unique<DiagnosticTables>(job, settings, lock, integrator)) {}

void Outputs::begin(const RestartSource* restart_source, const LaterOutputs& later) {
  if (restart_source != nullptr && restart_source->in_place) {
    rewind_to(*restart_source, later);
    if (!restart_source->perturbation.empty()) save_perturbation();
  } else {
    lock_.write([&] {
      directory_.clear();
      const Path analysis = directory_.path() / "analysis";
      if (!run_directory(analysis).holds_run()) return;
      job_.log.line("note: {} is of an earlier run, and stays as it is", analysis.string());
    });
    write_checkpoint();
  }
  write_deck();
  record_at_launch();
  lock_.write([&] { job_.log.keep_in(directory_.log()); });
}

void Outputs::write_deck() {
  lock_.write([&] {
    if (!is_same_file(directory_.deck(), settings_.deck_path)) {
      directory_.write_deck(settings_.full_deck);
    }
  });
}

void Outputs::note_new_state() { is_checkpoint_stale_ = true; }

void Outputs::note_new_fields() { is_checkpoint_stale_ = has_new_fields_ = true; }

void Outputs::note_new_deck(const std::vector<Path>& inputs) {
  is_checkpoint_stale_ = true;
  for (const Path& input : inputs) {
    if (std::ranges::count(inputs_, input) == 0) inputs_.push_back(input);
  }
  write_deck();
  reopen();
  record_at_launch();
}

void Outputs::reopen() {
  sync();
  recorders_ = make_recorders(job_, settings_, lock_, integrator_);
  diagnostic_tables_ = std::make_unique<DiagnosticTables>(job_, settings_, lock_, integrator_);
}

void Outputs::record_at_launch() {
  record_where([&](const Schedule& schedule, const std::function<bool()>& is_empty) {
    if (!schedule.is_due_at_launch(integrator_.clock().moment())) return false;
    bool has_nothing = false;
    lock_.write([&] { has_nothing = is_empty(); });
    return job_.ranks.any(has_nothing);
  });
}

void Outputs::rewind_to(const RestartSource& restart_source, const LaterOutputs& later) {
  last_checkpoint_ = integrator_.clock().step();
  inputs_ = restart_source.inputs;
  if (restart_source.is_named) inputs_.push_back(restart_source.checkpoint.path());
  const double nodes = job_.ranks.sum(job_.ranks.node().is_root() ? 1.0 : 0.0);
  guessed_checkpoint_ = std::max(3 * restart_source.read_seconds,
                                 checkpoint_bytes(integrator_.header()) / (slow_disk * nodes));
  guessed_snapshot_ =
      settings_.output.snapshots.header(settings_.problem).bytes() / (slow_disk * nodes);

  lock_.write([&] {
    // Checkpoints go first. If a kill interrupts this, the next restart removes the later rows.
    for (const Path& path : restart_source.later) {
      remove_file(path);
      job_.log.line("removed    {}", path.string());
    }
    for (const RestartSource::Damage& damage : restart_source.damaged) {
      job_.log.line("set aside  {}", RunDirectory::set_aside(damage.path).string());
    }
    later.remove(job_.log);
  });
}

/// The perturbed fields replace this step's checkpoint at once, so that no kill can lose them.
void Outputs::save_perturbation() {
  if (settings_.output.keep == 0) return;
  keep_unperturbed_checkpoint();
  last_checkpoint_.reset();
  write_checkpoint();
}

void Outputs::keep_unperturbed_checkpoint() {
  lock_.write([&] {
    job_.log.line("kept       the checkpoint from before the perturbation as {}",
                  keep_unperturbed(directory_, integrator_.clock().step()).string());
  });
}

void Outputs::write_due(const Moment& before, const Moment& now) {
  const bool last = integrator_.clock().is_finished();
  const auto is_due = [&](const Schedule& schedule) {
    return schedule.is_due(before, now) || (last && schedule.is_due_at_end(now));
  };
  record_if(is_due);
  for (const auto& recorder : recorders_) {
    const Schedule& schedule = recorder->schedule();
    if (recorder->has_just_begun() && schedule.is_due_at_end(now) && !is_due(schedule)) {
      record(recorder->name(), [&] { recorder->write(); });
    }
  }
  if (last) note_empty_windows(now);
  if (last || settings_.output.checkpoints.is_due(before, now)) write_checkpoint();
}

/// Only the steps tell whether a cadence in steps or in wall time falls within a window. The other
/// kinds of empty window are noted as the deck is read.
void Outputs::note_empty_windows(const Moment& end) {
  record_where([&](const Schedule& schedule, const std::function<bool()>& is_empty) {
    const bool was_passed = schedule.stop < end.time && schedule.stop >= end.origin;
    if (!was_passed || !schedule.every.is_on() || schedule.multiples()) return false;
    lock_.write([&] {
      if (!is_empty()) return;
      job_.log.line("note: {} was not written, as no step between its start and stop was due",
                    schedule.table);
    });
    return false;
  });
}

void Outputs::record_if(const std::function<bool(const Schedule&)>& is_due) {
  record_where(
      [&](const Schedule& schedule, const auto& /*is_empty*/) { return is_due(schedule); });
}

void Outputs::record_where(const Test& is_due) {
  for (const auto& recorder : recorders_) {
    if (recorder->is_waiting()) continue;
    if (!is_due(recorder->schedule(), [&] { return recorder->is_empty(); })) continue;
    record(recorder->name(), [&] { recorder->write(); });
  }
  std::vector<int> due;
  const std::vector<DiagnosticSettings>& diagnostics = settings_.output.diagnostics;
  for (int i = 0; i < std::ssize(diagnostics); ++i) {
    if (is_due(diagnostics[i].schedule, [&] { return diagnostic_tables_->is_empty(i); })) {
      due.push_back(i);
    }
  }
  if (!due.empty()) record("diagnostics", [&] { diagnostic_tables_->write(due); });
}

void Outputs::sync() {
  lock_.write([&] {
    job_.log.sync();
    for (const auto& recorder : recorders_) recorder->sync();
    diagnostic_tables_->sync();
  });
}

void Outputs::record(const std::string& name, const std::function<void()>& write) {
  const double seconds = timed(write);
  timings_.count_output(name, seconds);
  const auto [longest, is_first] = longest_write_.try_emplace(name);
  longest->second = std::max(longest->second, seconds);
  if (is_first) integrator_.log_notes();
}

double Outputs::seconds_to_stop() const {
  double seconds = longest_checkpoint_.value_or(guessed_checkpoint_);
  for (const auto& [name, longest] : longest_write_) seconds += longest;
  // After a restart, the first snapshot may be yet to come.
  const SequenceSettings& snapshots = settings_.output.snapshots;
  if (snapshots.schedule.is_on() && !longest_write_.contains(snapshots.name)) {
    seconds += guessed_snapshot_;
  }
  return seconds;
}

void Outputs::write_checkpoint() {
  const CheckpointHeader header = integrator_.header();
  if (last_checkpoint_ == header.step && !is_checkpoint_stale_) return;
  const Stopwatch stopwatch;
  sync();
  if (settings_.output.keep == 0) return;

  integrator_.series();  // throws, so that a field that has blown up never replaces a good one
  // The deck can make the fields of step 0 again, but those of a later step would be lost.
  if (last_checkpoint_ == header.step && has_new_fields_ && header.step > 0) {
    keep_unperturbed_checkpoint();
  }
  const Path path = directory_.checkpoint(header.step);
  const WriteTimes times = whorl::write_checkpoint(
      job_.ranks, path, header, integrator_.stored_fields(), integrator_.particles().rows());
  if (!header.permanent) lock_.write([&] { directory_.prune(settings_.output.keep, inputs_); });

  last_checkpoint_ = header.step;
  is_checkpoint_stale_ = has_new_fields_ = false;
  timings_.checkpoints += stopwatch.seconds();
  longest_checkpoint_ = std::max(longest_checkpoint_.value_or(0), stopwatch.seconds());
  job_.log.line("checkpoint {}: {} written in {}, read back in {}", path.string(),
                readable_bytes(checkpoint_bytes(header)), readable_duration(times.write),
                readable_duration(times.read_back));
}

}  // namespace whorl
