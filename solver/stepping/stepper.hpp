// Takes a time step. To see how, read `step` and `take_stage` at the top of stepper.cpp.
#pragma once

#include <map>

#include "solver/stepping/forcing.hpp"
#include "solver/stepping/stage_update.hpp"
#include "solver/stepping/step.hpp"

namespace whorl {

/// The parts of a solver that a step works with. All of them outlive the Stepper.
template <class Real>
struct SolverParts {
  const Communicator& ranks;
  const EquationDescription& equations;
  const DecayRates& decay;
  const Model<Real>& model;
  Workspace<Real>& workspace;
  Pipeline<Real>& pipeline;
  LoopCache& mode_loops;
  Profile& profile;
  Fields<Real> registers;    ///< the state, and then the scheme's other registers
  GridShifts<Real>* shifts;  ///< null unless the dealiasing needs them
  /// Lets the mean shear act on the wavevectors, until this long after the start of the step.
  std::function<void(double elapsed)> shear_until;
};

template <class Real>
class Stepper {
 public:
  /// Planning overwrites the workspace and the registers, and leaves them as zero.
  Stepper(const SolverParts<Real>& parts, Scheme scheme, Truncation truncation);

  /// Advances the state from `start` by the dt that `rule` chooses. The signal rate is measured for
  /// the rule only if `needs_rate`. `forcing` is null if there are no forces. Collective.
  Step step(const StepRule& rule, bool needs_rate, Instant start, Forcing<Real>* forcing);

 private:
  /// What the stages of one step pass on to one another.
  struct Progress {
    const StepRule& rule;
    bool needs_rate;
    Instant start;
    Forcing<Real>* forcing;

    Fields<Real> input;      ///< of the coming stage
    int inputs_along_z = 0;  ///< how many of them the last update has already transformed
    double dt = 0;           ///< which the first stage chooses, as it does the scheme
    Scheme scheme = Scheme::rk4;
    StageGrids<Real> grids{};  ///< of the present stage
  };

  void take_stage(int number, Progress& step);
  StageGrids<Real> dealias(int stage, Progress& step);
  void choose_dt_and_scheme(Progress& step);
  double signal_rate(const Progress& step);
  static double elapsed_at(int stage, const Progress& step);
  static double time_of(int stage, const Progress& step);
  ForceTable<Real> forces_at(int stage, const Progress& step);
  void update(int stage, const Terms<Real>& terms, Progress& step);
  std::vector<KickWork> apply_kicks(const Progress& step);
  Step sum_budgets(const Progress& step, const std::vector<KickWork>& kicks);

  void plan_updates(Scheme scheme, Fields<Real> two_idle_registers);
  Fields<Real> state() const { return parts_.registers; }

  SolverParts<Real> parts_;
  Pipeline<Real>& pipeline_ = parts_.pipeline;
  Scheme scheme_;
  Truncation truncation_;
  int n_components_ = static_cast<int>(parts_.equations.components.size());
  Index n_fields_ = std::ssize(parts_.equations.fields);
  /// The `n_budget` sums of each field, and then the work of any [terms]
  /// and the dissipation of any subgrid model, field by field.
  Index sums_per_stage_ =
      n_budget * n_fields_ +
      std::ranges::count(parts_.equations.fields, true, &FieldDescription::has_terms) +
      std::ranges::count(parts_.equations.fields, true, &FieldDescription::has_subgrid);

  Buffer<double> peak_signal_rate_;
  Buffer<double> budget_sums_;  ///< stage by stage
  std::map<Scheme, StageUpdate<Real>> updates_;
};

extern template class Stepper<float>;
extern template class Stepper<double>;

}  // namespace whorl
