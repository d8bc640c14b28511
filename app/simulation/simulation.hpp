// This file declares Simulation, through which a program runs whorl. docs/library.md has examples.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/settings/settings.hpp"
#include "app/simulation/field_arrays.hpp"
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
/// trusted, so every later call that needs them throws that error again. A call that is refused for
/// its arguments changes nothing.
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
  void step() { step(1); }
  /// Does so `count` times, unless `stop` ends it sooner. That writes no checkpoint.
  void step(Index count, const StopSource& stop = {});

  /// Steps to the deck's end, and logs the progress. The wall limit, a STOP file or `stop` can end
  /// it sooner, with a checkpoint, and it may then be called again. The loop is in app/run/.
  /// With `until`, a step lands on that time, and the call returns there.
  Outcome run(const StopSource& stop = {}, std::optional<double> until = {});

  /// Changes keys, with the same result as a checkpoint and a restart. Throws BadInput for a key
  /// that cannot change, such as those of the grid.
  void update(const std::vector<std::string>& overrides);

  /// The grid points that this rank holds.
  Window block();
  /// Returns a field or a definition that a snapshot can hold, in this rank's block, or with
  /// `gather` in the whole box.
  PointValues get(const std::string& name, bool gather = false);
  /// The same for any formula. If that is the same everywhere, all ranks get it at one point.
  PointValues evaluate(const std::string& formula, bool gather = false);
  /// Replaces a field with `values`, which are [component][z][y][x] in this rank's block. The field
  /// is truncated and projected. Throws BadInput if a value is not finite.
  void set(const std::string& name, std::span<const double> values);

  /// Shares a field's modes without a copy. They stay in place through steps and updates. If the
  /// caller writes to them, the next call truncates and projects the field.
  SharedModes modes(const std::string& name);
  ModeList list_modes();

  /// The numbers of the particles of a set that this rank keeps.
  Range particle_share(const std::string& name);
  /// Returns their positions, or with `gather` those of the whole set. They are not wrapped.
  std::vector<Vec3<double>> positions(const std::string& name, bool gather = false);
  /// Moves this rank's particles of a set. Throws BadInput if a position is not finite.
  void set_positions(const std::string& name, std::span<const Vec3<double>> positions);

  /// Returns the present row of series.csv, without the columns `step` and `time`.
  Columns series();

  /// Writes a checkpoint unless the present state has one, and returns its path. Throws BadInput if
  /// the simulation writes no files or keeps no checkpoints.
  Path checkpoint();

  /// The number of steps since the very beginning, including those before any restart.
  Index steps() const;
  double time() const;
  /// By which a sheared box leans over; 0 without shear.
  double strain();
  bool is_finished() const;
  /// Whether a step or an output has failed, so that the fields cannot be used.
  bool has_failed() const;
  bool writes_files() const;
  bool keeps_checkpoints() const;
  const Settings& settings() const;

 private:
  explicit Simulation(std::unique_ptr<SimulationState> state);

  std::unique_ptr<SimulationState> state_;
};

}  // namespace whorl
