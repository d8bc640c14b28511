// The files of a run, and when each is written.
#pragma once

#include <optional>

#include "app/simulation/locked_directory.hpp"
#include "app/simulation/recorders.hpp"
#include "app/simulation/restart_source.hpp"
#include "app/simulation/timings.hpp"
#include "io/run/later_outputs.hpp"

namespace whorl {

/// All that writes is collective.
class Outputs {
 public:
  Outputs(Job& job, const Settings& settings, const LockedDirectory& lock, Integrator& integrator,
          Timings& timings);

  /// If the run goes on in place from `origin`, this removes the `later` outputs. Otherwise it
  /// clears the directory, and writes all that is written at the start. This is the first change to
  /// any file.
  void begin(const RestartSource* restart_source, const LaterOutputs& later);

  /// Writes what the step from `before` to `now` has made due, and everything if it was the last.
  void write_due(const Moment& before, const Moment& now);

  /// Unless this step already has one, or the deck wants none.
  void write_checkpoint();

  /// The longest that a step's outputs and a checkpoint have taken, or else a cautious guess.
  double seconds_to_stop() const;

 private:
  void cut_back(const RestartSource& restart_source, const LaterOutputs& later);
  void save_perturbation();
  void record(Recorder& recorder);

  Job& job_;
  const Settings& settings_;
  const LockedDirectory& lock_;
  const RunDirectory& directory_;
  Integrator& integrator_;
  Timings& timings_;

  std::vector<std::unique_ptr<Recorder>> recorders_;
  std::map<std::string, double> longest_record_;
  std::optional<Index> last_checkpoint_;
  std::vector<Path> inputs_;
  std::optional<double> longest_checkpoint_;
  double guessed_checkpoint_ = 0, guessed_snapshot_ = 0;
};

}  // namespace whorl
