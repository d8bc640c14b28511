// This file writes a run's tables, snapshots and checkpoints when each is due.
#pragma once

#include <functional>
#include <optional>

#include "app/simulation/diagnostic_tables.hpp"
#include "app/simulation/locked_directory.hpp"
#include "app/simulation/recorders.hpp"
#include "app/simulation/restart_source.hpp"
#include "app/simulation/timings.hpp"
#include "io/run/later_outputs.hpp"

namespace whorl {

/// Every member that writes is collective.
class Outputs {
 public:
  Outputs(Job& job, const Settings& settings, const LockedDirectory& lock, Integrator& integrator,
          Timings& timings);

  /// If the run goes on in place from `restart_source`, this removes the `later` outputs. Otherwise
  /// it clears the directory, and writes all that is written at the start. This is the first change
  /// to any file.
  void begin(const RestartSource* restart_source, const LaterOutputs& later);

  /// Writes what the step from `before` to `now` has made due, as a step or as the last one.
  void write_due(const Moment& before, const Moment& now);

  /// Writes each table, snapshot and slice whose schedule `is_due` picks, for the present fields.
  void record_if(const std::function<bool(const Schedule&)>& is_due);
  /// Syncs the log and the tables to disk.
  void sync();

  /// Does nothing if this step already has a checkpoint, or the deck keeps none.
  void write_checkpoint();

  /// These say that the particles, the fields or the keys have changed since the last step, so that
  /// a checkpoint of this step is out of date. `inputs` are the files that the new deck reads.
  void note_new_state();
  void note_new_fields();
  void note_new_deck(const std::vector<Path>& inputs);
  /// Makes the recorders afresh, as they must be when their settings or their columns change.
  void reopen();

  /// Returns the longest time that a step's outputs and a checkpoint have taken, or a cautious
  /// guess for those not yet written.
  double seconds_to_stop() const;

 private:
  void rewind_to(const RestartSource& restart_source, const LaterOutputs& later);
  void write_deck();
  void save_perturbation();
  void keep_unperturbed_checkpoint();
  void record_at_launch();
  void note_empty_windows(const Moment& end);
  /// Says whether an output is due. Only the root may ask whether the output is empty.
  using Test = std::function<bool(const Schedule&, const std::function<bool()>& is_empty)>;
  void record_where(const Test& is_due);
  void record(const std::string& name, const std::function<void()>& write);

  Job& job_;
  const Settings& settings_;
  const LockedDirectory& lock_;
  const RunDirectory& directory_;
  Integrator& integrator_;
  Timings& timings_;

  std::vector<std::unique_ptr<Recorder>> recorders_;
  std::unique_ptr<DiagnosticTables> diagnostic_tables_;
  std::map<std::string, double> longest_write_;
  std::optional<Index> last_checkpoint_;
  bool is_checkpoint_stale_ = false;  ///< whether the fields or the keys have changed since it
  bool has_new_fields_ = false;       ///< whether the fields have
  std::vector<Path> inputs_;          ///< which pruning must spare
  std::optional<double> longest_checkpoint_;
  double guessed_checkpoint_ = 0, guessed_snapshot_ = 0;
};

}  // namespace whorl
