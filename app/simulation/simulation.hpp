// This file declares Simulation, through which a program runs whorl. docs/library.md has examples.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/settings/settings.hpp"
#include "app/simulation/options.hpp"
#include "app/simulation/runtime.hpp"
#include "app/simulation/stop_request.hpp"
#include "core/columns.hpp"
#include "core/communicator.hpp"

namespace whorl {

class SimulationState;

/// One run, which owns its settings, its log, its back end, the lock on its directory, and its
/// outputs. It installs no signal handler and never exits. A process may hold several.
///
/// Every member that is not const is collective over the simulation's ranks, and so is the
/// destructor. Every error is an Error. After one in a step or an output, the fields cannot be
/// trusted, so every later call that needs them throws that error again.
class Simulation {
 public:
  /// Starts as `whorl run` does, and writes the outputs of the start. A Runtime must exist.
  Simulation(const Communicator& ranks, const DeckSource& deck,
             const SimulationOptions& options = {});

  /// Goes on from a checkpoint or a run's directory, as `whorl restart` does.
  static Simulation restart(const Communicator& ranks, const Path& source,
                            const std::vector<std::string>& overrides = {},
                            const SimulationOptions& options = {});

  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  /// Frees the memory and unlocks the directory. It writes no checkpoint.
  ~Simulation();

  /// Takes one step, and writes the outputs that are then due. Throws BadInput if the run has
  /// reached its end.
  void step();

  /// Steps to the deck's end, and logs the progress. The wall limit, a STOP file or `stop` can end
  /// it sooner, with a checkpoint, and it may then be called again. The loop is in app/run/.
  Outcome run(const StopSource& stop = {});

  /// Returns the present row of series.csv, without the columns `step` and `time`.
  Columns series();

  /// Writes a checkpoint unless this step has one, and returns its path. Throws BadInput if the
  /// simulation writes no files or keeps no checkpoints.
  Path checkpoint();

  /// The number of steps since the very beginning, including those before any restart.
  Index steps() const;
  double time() const;
  bool is_finished() const;
  const Settings& settings() const;

 private:
  explicit Simulation(std::unique_ptr<SimulationState> state);

  std::unique_ptr<SimulationState> state_;
};

}  // namespace whorl
