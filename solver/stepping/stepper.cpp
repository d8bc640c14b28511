// A time step, and each of its stages, from top to bottom.
#include "solver/stepping/stepper.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace whorl {

template <class Real>
Step Stepper<Real>::step(const StepRule& rule, bool needs_rate, Instant start,
                         Forcing<Real>* forcing) {
  Progress step{rule, needs_rate, start, forcing, state()};
  if (needs_rate) peak_signal_rate_.zero();
  if (truncation_ == Truncation::phase_shift) parts_.shifts->begin_step(start.step);
  if (parts_.model.hold) parts_.model.hold(state(), start.time);
  for (int number = 0; number < stage_count(scheme_); ++number) take_stage(number, step);
  parts_.shear_until(step.dt);
  const std::vector<KickWork> kicks = apply_kicks(step);
  return sum_budgets(step, kicks);
}

/// Evaluates the right-hand side at the stage's input, and advances every mode by one stage of the
/// scheme. If the back end fuses its kernels, `update` also does the work of `forward_z`, and that
/// of the next stage's `inverse_z`.
template <class Real>
void Stepper<Real>::take_stage(int number, Progress& step) {
  const bool is_first = number == 0;
  double* const peak = is_first && step.needs_rate ? peak_signal_rate_.data() : nullptr;
  parts_.shear_until(elapsed_at(number, step));

  // A deck's equations may need earlier sweeps through real space, for the inputs of their
  // products.
  if (parts_.model.prepare) parts_.model.prepare(step.input, time_of(number, step));
  step.grids = dealias(number, step);

  // To real space, the products there, and back. The y and x transforms go with the products, a
  // chunk of z planes at a time, so that no whole real field is ever stored.
  pipeline_.inverse_z(step.input, step.grids.last.shift, step.inputs_along_z);
  pipeline_.through_real_space(peak);
  if (is_first) choose_dt_and_scheme(step);  // the first products do not depend on dt
  const Fields<Real> products = updates_.at(step.scheme).forward_z(step.grids.last);

  // In spectral space: the forces, the linear terms, the projection, the decay and the scheme.
  const ForceTable<Real> forces = forces_at(number, step);
  update(number, {step.input, step.input, products, forces}, step);
}

/// Chooses the grids on which this stage and the next form their products. Under
/// `phase-shift-exact` it also does the first of the stage's two evaluations.
template <class Real>
StageGrids<Real> Stepper<Real>::dealias(int stage, Progress& step) {
  if (!needs_shifts(truncation_)) return {};
  const GridShifts<Real>& shifts = *parts_.shifts;
  if (truncation_ == Truncation::phase_shift) {
    return {{shifts.of_stage(stage)}, shifts.of_stage((stage + 1) % stage_count(scheme_))};
  }
  const Fields<Real> spare = state().from(register_count(scheme_) * n_components_);
  return {pipeline_.evaluate_half_shifted(step.input, spare, std::exchange(step.inputs_along_z, 0)),
          shifts.half_cell()};
}

template <class Real>
void Stepper<Real>::choose_dt_and_scheme(Progress& step) {
  step.dt = step.rule(step.needs_rate ? signal_rate(step) : 0);
  step.scheme = scheme_of_step(scheme_, step.dt * parts_.decay.fastest());
  step.start.is_stiff = step.start.is_stiff || step.scheme == Scheme::etdrk4;
  if (updates_.contains(step.scheme)) return;

  // Under `auto`, etdrk4 is planned only once a step is stiff. Planning overwrites the products.
  plan_updates(step.scheme, state().from(n_components_));
  pipeline_.inverse_z(step.input, step.grids.last.shift);
  pipeline_.through_real_space(nullptr);
}

template <class Real>
double Stepper<Real>::signal_rate(const Progress& step) {
  double rate = parts_.ranks.max(peak_signal_rate_.download().front());
  if (step.forcing == nullptr) return rate;
  parts_.profile.time(Phase::forcing,
                      [&] { rate = std::max(rate, step.forcing->signal_rate(state())); });
  return rate;
}

template <class Real>
double Stepper<Real>::elapsed_at(int stage, const Progress& step) {
  return step.dt * std::visit([](auto any) { return any.time; }, stage_of(step.scheme, stage));
}

template <class Real>
double Stepper<Real>::time_of(int stage, const Progress& step) {
  return step.start.time + elapsed_at(stage, step);
}

template <class Real>
ForceTable<Real> Stepper<Real>::forces_at(int stage, const Progress& step) {
  ForceTable<Real> forces{};
  if (step.forcing == nullptr) return forces;
  parts_.profile.time(Phase::forcing, [&] {
    if (stage == 0) step.forcing->begin_step(step.start, step.dt);
    forces = step.forcing->at_stage(step.input, time_of(stage, step));
  });
  return forces;
}

template <class Real>
void Stepper<Real>::update(int stage, const Terms<Real>& terms, Progress& step) {
  const AnyStage coefficients = stage_of(step.scheme, stage);
  const Registers<Real> registers = std::visit(
      [&](const auto& any) { return registers_for(any, state(), n_components_); }, coefficients);
  double* const sums = budget_sums_.data() + stage * sums_per_stage_;
  step.inputs_along_z =
      updates_.at(step.scheme).run(terms, registers, coefficients, step.dt, step.grids, sums);
  step.input = registers.result;
}

template <class Real>
std::vector<KickWork> Stepper<Real>::apply_kicks(const Progress& step) {
  std::vector<KickWork> kicks(n_fields_);
  if (step.forcing == nullptr) return kicks;
  parts_.profile.time(Phase::forcing,
                      [&] { kicks = step.forcing->end_step(state(), step.start, step.dt); });
  return kicks;
}

/// Adds up the stages and the ranks, in one message.
template <class Real>
Step Stepper<Real>::sum_budgets(const Progress& step, const std::vector<KickWork>& kicks) {
  const std::vector<double> by_stage = budget_sums_.download();
  std::vector<double> totals(sums_per_stage_);
  for (Index i = 0; i < std::ssize(by_stage); ++i) totals[i % sums_per_stage_] += by_stage[i];
  for (const KickWork& kick : kicks) {
    totals.insert(totals.end(), {kick.dissipated, kick.injected, kick.kicked});
  }
  parts_.ranks.sum(totals);

  const auto is_finite = [](double sum) { return std::isfinite(sum); };
  Step outcome{step.dt, step.scheme, std::ranges::all_of(totals, is_finite), {}};
  const double* further = totals.data() + n_budget * n_fields_;
  for (Index field = 0; field < n_fields_; ++field) {
    const double* stages = &totals[n_budget * field];
    const double* kick = &totals[sums_per_stage_ + 3 * field];
    outcome.budgets.push_back(
        {.dissipated = stages[0] + kick[0],
         .injected = stages[1] + kick[1],
         .exchanged = stages[2],
         .kicked = kick[2],
         .term_work = parts_.equations.fields[field].has_terms ? *further++ : 0,
         .subgrid = parts_.equations.fields[field].has_subgrid ? *further++ : 0,
         .produced = stages[3]});
  }
  return outcome;
}

template <class Real>
Stepper<Real>::Stepper(const SolverParts<Real>& parts, Scheme scheme, Truncation truncation)
    : parts_(parts),
      scheme_(scheme),
      truncation_(truncation),
      peak_signal_rate_(parts.workspace.backend, 1),
      budget_sums_(parts.workspace.backend, sums_per_stage_ * stage_count(scheme)) {
  plan_updates(scheme_of_step(scheme, 0), state());
}

template <class Real>
void Stepper<Real>::plan_updates(Scheme scheme, Fields<Real> two_idle_registers) {
  updates_.try_emplace(scheme, parts_.model, parts_.workspace, parts_.profile, pipeline_,
                       parts_.mode_loops, scheme, two_idle_registers, n_components_);
}

template class Stepper<float>;
template class Stepper<double>;

}  // namespace whorl
