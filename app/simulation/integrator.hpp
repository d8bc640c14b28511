// A solver with its clock and its accounts: the whole state of a run.
#pragma once

#include <string>
#include <vector>

#include "app/simulation/blow_up_monitor.hpp"
#include "app/simulation/energy_budget.hpp"
#include "app/simulation/launch.hpp"
#include "app/simulation/stiffness_warnings.hpp"
#include "app/time/stiff_step_limit.hpp"
#include "io/checkpoint/checkpoint.hpp"

namespace whorl {

/// How a run goes on from a checkpoint. The default stands for a run without one.
struct Continuation {
  const Checkpoint* checkpoint = nullptr;
  std::string history{};
  bool adds_perturbations = false;
  std::optional<double> time{};  ///< in place of the checkpoint's
  bool is_unchanged = false;     ///< whether the fields and the equations go on as they were
};

/// All that is not const is collective.
class Integrator {
 public:
  /// Its fields are zero.
  Integrator(Job& job, const Settings& settings, const Launch& launch);

  /// Sets the fields and the forces: from the checkpoint, with its clock and its accounts, as far
  /// as there is one and it has them, and otherwise from the deck.
  void start(const Continuation& from);

  /// Throws BlowUp if the step has left a field infinite, or has let it run away.
  void step();

  /// Throws BlowUp if a field is not finite.
  const Columns& series();
  Diagnostics& diagnostics() const { return engine_.solver->diagnostics(); }

  /// Tells the log what the back end has to say about its newest plans.
  void log_notes();

  const Clock& clock() const { return clock_; }
  const Engine& engine() const { return engine_; }
  CheckpointHeader header() const;
  /// What a checkpoint must hold.
  const std::vector<StoredField>& stored_fields() const { return stored_fields_; }

 private:
  Instant now() const { return {clock_.step(), clock_.time(), is_stiff_}; }
  void add_perturbations();
  double choose_dt(double signal_rate);

  Job& job_;
  const Settings& settings_;
  EquationDescription equations_;
  Engine engine_;
  Clock clock_;
  EnergyBudget energy_budget_;
  BlowUpMonitor blow_up_monitor_{job_.log, settings_.problem, equations_, clock_, *engine_.solver};
  StiffStepLimit stiff_limit_{settings_.problem, *engine_.solver};
  StiffnessWarnings stiffness_warnings_{job_.log, settings_};
  bool is_stiff_ = false;          ///< see Instant
  bool has_taken_etdrk4_ = false;  ///< since this launch
  ForceLimit force_limit_;
  std::vector<StoredField> stored_fields_;
  std::string history_;
  std::optional<Columns> series_;  ///< of the present step
};

}  // namespace whorl
