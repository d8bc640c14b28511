// This file advances the solution in time. An Integrator is a solver with its clock, its limits on
// the step and its energy budget: all that a checkpoint holds. It writes no file.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "app/fields/references.hpp"
#include "app/fields/saved_forces.hpp"
#include "app/simulation/blow_up_monitor.hpp"
#include "app/simulation/energy_budget.hpp"
#include "app/simulation/launch.hpp"
#include "app/simulation/particles.hpp"
#include "app/simulation/stiffness_warnings.hpp"
#include "app/time/force_limit.hpp"
#include "app/time/shear_cycle.hpp"
#include "app/time/source_limit.hpp"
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

/// Fields that are to be measured: those of a checkpoint, or else the files that `fields` names.
struct StoredState {
  const Checkpoint* checkpoint;
  InitialFields fields;
  Index step;
  double time;
  double strain = 0;  ///< of a sheared box, if there is no checkpoint
};

/// What one Integrator passes to the next when keys change: a checkpoint in memory.
struct Handover {
  CheckpointHeader header;
  SavedForces forces;
  SavedParticles particles;
  std::optional<std::vector<std::byte>> modes;  ///< only if the solver is to be replaced
};

/// Every member that is not const is collective.
class Integrator {
 public:
  /// The fields start as zero.
  Integrator(Job& job, const Settings& settings, const Launch& launch)
      : Integrator(job, settings, Engine(job, settings.problem, launch, settings.run.transforms)) {}
  Integrator(Job& job, const Settings& settings, Engine engine);

  /// Takes the fields, the forces, the clock and the energy budget from the checkpoint, if there is
  /// one. Whatever it does not hold comes from the deck.
  void start(const Continuation& from);

  /// Replaces the fields, the forces and the clock, for an analysis. No step may follow. Without a
  /// checkpoint, whatever depends on the earlier steps is undefined. Notes go to the log of `job`.
  void load(Job& job, const StoredState& stored);

  Handover hand_over(bool with_modes);
  /// After this the integrator can only be destroyed.
  Engine release_engine() { return std::move(engine_); }
  /// Takes the place of `start`. `is_unchanged` is as in Continuation.
  void take_over(const Handover& from, bool is_unchanged);

  /// Accounts for the caller's change of some fields. `energies` are those of all fields before it.
  void note_edits(const std::vector<std::size_t>& fields, const std::vector<double>& energies);
  std::size_t n_edited_fields() const { return edited_fields_.size(); }
  /// Records an event at the present step, for later checkpoints.
  void add_to_history(const std::string& event);

  /// Makes a step land on `time`, which is not the run's end, or cancels that.
  void land_a_step_on(std::optional<double> time) { clock_.set_stop(time); }

  /// Must come before each step. Throws BadInput if a nudging force's next snapshot cannot be read,
  /// which leaves the state fit for a checkpoint.
  void prepare_step() { clock_.set_break(references_.prepare_step(job_, clock_.time())); }
  /// Throws BlowUp if a field is no longer finite, or the energy budget fails.
  void step();

  /// Returns the present row of series.csv. Throws BlowUp if a field is not finite.
  const Columns& series();
  Diagnostics& diagnostics() const { return engine_.solver->diagnostics(); }
  /// Measures the outputs that the deck gives as formulas, of which it must have some.
  FormulaDiagnostics& formulas() {
    if (!formulas_) formulas_ = diagnostics().prepare(settings_.problem.diagnostics);
    return *formulas_;
  }

  Particles& particles() { return particles_; }

  /// Logs the back end's notes about its newest plans.
  void log_notes();

  const EquationDescription& equations() const { return equations_; }
  const Clock& clock() const { return clock_; }
  double strain() const { return engine_.solver->strain(); }
  const Engine& engine() const { return engine_; }
  CheckpointHeader header() const;
  /// What a checkpoint must hold.
  const std::vector<StoredField>& stored_fields() const { return stored_fields_; }

 private:
  Instant now() const { return {clock_.step(), clock_.time(), is_stiff_}; }
  void restore(const CheckpointHeader& header);
  void begin(const SavedForces& saved, const std::map<std::string, double>& carried,
             bool is_unchanged);
  void follow_shear();
  void remap(Step& step);
  void add_perturbations();
  void note_mean_flow(const std::vector<double>& mean_energies);
  double choose_dt(double signal_rate);

  Job& job_;
  const Settings& settings_;
  EquationDescription equations_;
  Engine engine_;
  std::unique_ptr<FormulaDiagnostics> formulas_;
  Clock clock_;
  ShearCycle shear_{settings_.problem.grid};
  Particles particles_{job_, settings_, engine_, clock_};
  EnergyBudget energy_budget_;
  BlowUpMonitor blow_up_monitor_{job_.log, settings_.problem, equations_, clock_, *engine_.solver};
  StiffStepLimit stiff_limit_{settings_.problem, *engine_.solver};
  StiffnessWarnings stiffness_warnings_{job_.log, settings_};
  bool is_stiff_ = false;          ///< see Instant
  bool has_taken_etdrk4_ = false;  ///< since this launch
  References references_{settings_.problem, settings_.forces, settings_.output.directory,
                         *engine_.solver};
  ForceLimit force_limit_;
  SourceLimit source_limit_{settings_.problem.deck && settings_.problem.deck->has_source()};
  std::vector<StoredField> stored_fields_;  ///< the forces' tables, and then the state
  std::set<std::size_t> edited_fields_;     ///< since this launch
  std::string history_;
  std::optional<Columns> series_;  ///< of the present step
};

}  // namespace whorl
