// This file wraps a Simulation for Python: it releases the GIL, passes on the log, and lets Ctrl-C
// stop the steps.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "app/python/process.hpp"
#include "app/simulation/simulation.hpp"

namespace whorl::python {

/// Every member must be called with the GIL held.
class Session {
 public:
  /// `on_log` is given each line of the log, on the root. Collective.
  Session(const std::optional<ForeignRanks>& ranks, nanobind::callable on_log);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const Communicator& ranks() const;
  /// Throws BadInput on all ranks unless they all make the same `call`, and none has found a
  /// `fault` in its arguments. Collective.
  void agree(const std::string& call, const std::string& fault);

  void open(const std::function<Simulation(const Communicator&, Log::Listener)>& make);
  /// Frees the simulation, and unlocks its directory.
  void close();
  /// Closes every session, as the interpreter ends.
  static void close_all();
  bool is_open() const { return simulation_.has_value(); }

  /// Calls `action` without the GIL. Throws BadInput if the session is closed.
  void use(const std::function<void(Simulation&)>& action);

  /// The same, for an action that may write files. Collective.
  void use_files(const std::function<void(Simulation&)>& action);

  /// The same, for an action that takes steps. Between them, Python's signal handlers run, and
  /// `on_progress` is called unless it is None. If either raises an exception on any rank, all
  /// stop.
  void advance(const std::function<void(Simulation&, const StopSource&)>& action,
               const nanobind::object& on_progress);

  /// These are as of the last step, so another thread may ask while the simulation runs.
  Index steps() const { return steps_; }
  double time() const { return time_; }

 private:
  void locked(const std::function<void()>& action);
  void call_python(const nanobind::object& on_progress);
  void note_position();
  StopRequest poll(const nanobind::object& on_progress);
  void pass_on_log();

  std::optional<Communicator> ranks_;
  nanobind::callable on_log_;
  std::vector<std::string> unread_;  ///< lines of the log, guarded by the SolverLock
  std::optional<Simulation> simulation_;
  Path working_directory_;  ///< empty unless files are written to a relative path

  bool is_busy_ = false;
  std::atomic<Index> steps_ = 0;
  std::atomic<double> time_ = 0;
  Stopwatch since_poll_;
  std::exception_ptr interruption_;
};

}  // namespace whorl::python
