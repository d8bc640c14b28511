#include "app/simulation/stiffness_warnings.hpp"

#include <algorithm>
#include <utility>

#include "solver/problem/decay_rates.hpp"

namespace whorl {
namespace {

/// A random force earns a warning if it may misjudge the energy of a mode by more than this.
constexpr double tolerated_error = 0.02;

/// The relative error in the energy of a mode that decays at `rate`, to leading order, if a random
/// force ignores the decay between its draws, which are `duration` apart.
double error_of_random_force(const Stochastic& law, double rate, double duration) {
  const double e_folds = rate * duration;
  if (law.is_white()) return e_folds;
  return std::min(e_folds, 3.0) * std::min(e_folds, duration / law.correlation_time) / 12;
}

/// Linear forcing, nudging and the terms of a mean shear are explicit. `product` is time.dt times
/// the `rate`. At the limit, rk4 is 0.04% off in a step.
void warn_of_rate(Log& log, const std::string& rate, double product) {
  constexpr double limit = 0.5;
  if (product <= limit * (1 + 1e-12)) return;
  log.line(
      "warning: time.dt times {} is {:.3g}, and above {} the response to it "
      "is inaccurate; use a smaller time.dt, or let the step adapt with time.cfl=0.5",
      rate, product, limit);
}

}  // namespace

StiffnessWarnings::StiffnessWarnings(Log& log, const Settings& settings)
    : log_(log),
      scheme_(settings.problem.scheme),
      step_key_(settings.time.dt ? "time.dt" : "time.max_dt") {
  const DecayRates decay(settings.problem);
  const std::vector<FieldDescription> fields = describe_equations(settings.problem).fields;
  has_several_fields_ = fields.size() > 1;
  fastest_decay_ = decay.fastest();
  warn_of_rate(log, "physics.shear",
               std::abs(settings.problem.grid.shear) * settings.time.dt.value_or(0));
  for (int field = 0; field < std::ssize(fields); ++field) {
    const auto terms = settings.forces.find(fields[field].name);
    if (terms == settings.forces.end()) continue;
    warn_of_rate(log, "the rate of forcing." + terms->first,
                 e_folds_of_forces(terms->second, settings.time));
    for (const ForceTerm& term : terms->second) {
      const auto* law = std::get_if<Stochastic>(&term);
      if (law == nullptr || law->power == 0) continue;
      unwarned_forces_.push_back({terms->first, *law, decay.fastest(field, law->band)});
    }
  }
}

void StiffnessWarnings::after_step(const Step& step, Instant end) {
  check_scheme(step, end);
  std::erase_if(unwarned_forces_,
                [&](const RandomForce& force) { return check_force(force, step.dt, end); });
}

void StiffnessWarnings::fixed_step_exceeds(double limit, Index step) {
  if (std::exchange(has_warned_of_fixed_step_, true)) return;
  log_.line(
      "warning: in step {}, a field or the band of a constant-power force loses most of its energy "
      "in a small part of time.dt, so what it drives may come out wrong; let the step adapt with "
      "time.cfl=0.5, or begin with a time.dt of {:.3g}",
      step, limit);
}

void StiffnessWarnings::fixed_step_outruns_shear(double limit) {
  if (std::exchange(has_warned_of_shear_, true)) return;
  log_.line(
      "warning: physics.shear changes the linear terms of stiff modes faster than etdrk4 can "
      "follow, so those modes may come out wrong; let the step adapt with time.cfl=0.5, or set "
      "time.dt to {:.3g} or less",
      limit);
}

void StiffnessWarnings::check_scheme(const Step& step, Instant end) {
  const double stiffness = step.dt * fastest_decay_;
  if (has_logged_scheme_ || scheme_ == Scheme::etdrk4 || stiffness <= stiffness_limit(scheme_)) {
    return;
  }
  has_logged_scheme_ = true;
  if (scheme_ == Scheme::automatic) {
    log_.line(
        "scheme     etdrk4 takes step {}, in which the fastest decay rate times dt is {:.3g}, and "
        "every other step in which that is above {}",
        end.step, stiffness, stiffness_limit(scheme_));
    return;
  }
  log_.line(
      "warning: the fastest decay rate times dt is {:.3g} in step {}, and above {} {} may give "
      "wrong values to stiff modes that something drives; use time.scheme=auto, which then takes "
      "etdrk4, or set {} to {:.3g} or less",
      stiffness, end.step, stiffness_limit(scheme_), name_of(scheme_), step_key_,
      stiffness_limit(scheme_) / fastest_decay_);
}

bool StiffnessWarnings::check_force(const RandomForce& force, double dt, Instant end) const {
  const bool has_interval = force.law.interval > 0;
  const double duration = has_interval ? force.law.interval : dt;
  if (error_of_random_force(force.law, force.fastest_decay, duration) <= tolerated_error) {
    return false;
  }
  const bool includes_decay =
      has_interval ? duration * fastest_decay_ > stiffness_limit(Scheme::automatic) : end.is_stiff;
  // The energy is then exact at each draw, but not at the steps between two draws.
  const bool has_exact_energy = includes_decay && dt > duration * (1 - 1e-6);
  if (has_exact_energy && !has_several_fields_) return false;

  const std::string affected = has_exact_energy
                                   ? fmt::format("what {} passes on to other fields", force.field)
                                   : "the energy of those modes";
  const std::string remedy = has_interval
                                 ? fmt::format("a smaller forcing.{}.interval", force.field)
                                 : fmt::format("a smaller {}{}", step_key_,
                                               includes_decay ? "" : ", or time.scheme=etdrk4");
  log_.line(
      "warning: modes in the band of the stochastic forcing.{} decay by up to {:.2g} e-folds "
      "between two draws of its noise, so {} may be off by more than {:.0f}%; use {}",
      force.field, force.fastest_decay * duration, affected, 100 * tolerated_error, remedy);
  return true;
}

}  // namespace whorl
