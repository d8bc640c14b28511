// This file declares all that a Simulation owns, and the operations that its members are made of.
#pragma once

#include <exception>
#include <functional>
#include <optional>

#include "app/simulation/field_edits.hpp"
#include "app/simulation/formula_cache.hpp"
#include "app/simulation/outputs.hpp"
#include "app/simulation/run_plan.hpp"
#include "app/simulation/same_call.hpp"
#include "app/simulation/stop_request.hpp"

namespace whorl {

/// Its parts refer to one another, so it stays in place when a Simulation is moved.
class SimulationState {
 public:
  /// Makes the plan, sets the fields, and writes the outputs of the start. Collective.
  SimulationState(const Communicator& ranks, const SimulationOptions& options,
                  const std::function<RunPlan(Job&)>& make_plan);
  SimulationState(const SimulationState&) = delete;
  SimulationState& operator=(const SimulationState&) = delete;
  ~SimulationState();

  Job& job() { return job_; }
  const Settings& settings() const { return plan_.settings; }
  const Clock& clock() const { return integrator_ ? integrator_->clock() : starting_clock_; }
  const Moment& now() const { return now_; }
  Timings& timings() { return timings_; }
  /// Null if no files are written.
  const RunDirectory* directory() const { return plan_.lock ? &plan_.lock->directory() : nullptr; }
  bool keeps_checkpoints() const { return plan_.lock && settings().output.keep != 0; }
  /// Whether the run had already finished when it was restarted, so that no output is open.
  bool had_nothing_to_do() const { return plan_.lock && !outputs_; }
  /// Estimates how long the outputs of a step and a checkpoint would take.
  double seconds_to_stop() const { return outputs_ ? outputs_->seconds_to_stop() : 0; }

  bool has_failed() const { return failure_ != nullptr; }
  std::optional<int> gpu() const { return launch_ ? launch_->device.gpu : std::nullopt; }

  /// Throws BadInput unless all ranks pass the same description of a call. Collective.
  void require_same(const std::string& call) const { require_same_call(job_.ranks, call); }

  /// Runs `action` with this simulation's GPU and threads. If it throws, the error goes to the log,
  /// and every later call throws it again.
  void guarded(const std::function<void()>& action);
  /// The same, for an action that changes nothing if it throws BadInput. Later calls then go ahead.
  void attempt(const std::function<void()>& action);
  /// These do the same for an action that uses the fields. They first check that all ranks make
  /// the same `call`, and take up the caller's changes to the fields.
  void command(const std::string& call, const std::function<void()>& action);
  void request(const std::string& call, const std::function<void()>& action);

  // The members below are collective, and belong in an action.

  FieldEdits& edits();
  const PreparedFormula& formula(const std::string& text);
  void update(const std::vector<std::string>& overrides);
  /// A run that had nothing to do gets its solver and its fields only when they are asked for.
  Integrator& integrator();
  /// Returns the seconds that the step took.
  double take_step();
  /// Brings `now()` up to date, and returns the most severe request of any rank, in one reduction.
  StopRequest agree(StopRequest request);
  void write_due_outputs();
  void write_checkpoint();
  /// Says that a checkpoint of this step is out of date, although the fields are as they were.
  void note_new_state();
  void log_memory(std::string_view label);

 private:
  const RestartSource* source() const { return plan_.source ? &*plan_.source : nullptr; }
  void start(const std::optional<LaterOutputs>& later);
  void select_gpu() const;
  void take_up_edits();
  void open_outputs_if_idle();
  void replace_integrator(Engine& engine, const Settings& wanted, const Handover& handover,
                          bool is_unchanged);

  Job job_;
  RunPlan plan_;
  int threads_ = host::choose_threads(job_.ranks, plan_.settings.run.threads).count;
  Clock starting_clock_{plan_.settings.time};
  std::optional<Launch> launch_;
  std::optional<Integrator> integrator_;
  std::optional<FieldEdits> edits_;
  FormulaCache formulas_;
  Timings timings_;
  std::optional<Outputs> outputs_;
  Moment now_;
  Moment last_due_check_;  ///< when outputs were last checked for being due
  std::exception_ptr failure_;
};

}  // namespace whorl
