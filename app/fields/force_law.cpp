#include "app/fields/force_law.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/fields/terms.hpp"
#include "solver/kernels/modes.hpp"

namespace whorl {
namespace {

/// A file's amplitude is kept apart from its pattern, so that a restart can change it without the
/// file.
template <class Shape>
double take_factor(Shape& shape) {
  if constexpr (std::is_same_v<Shape, FileField>) return std::exchange(shape.amplitude, 1);
  return 1;
}

/// Makes the law for each kind of term.
class LawMaker {
 public:
  LawMaker(Job& job, const Problem& problem, const FieldForce& force, const SavedForces& saved,
           double time, std::optional<double> end, Solver& solver)
      : log_(job.log),
        force_(force),
        saved_(saved),
        time_(time),
        end_(end),
        is_double_(problem.precision == Precision::float64),
        scratch_(solver.borrow_scratch(force.description.size())),
        target_{job.ranks,       problem.grid, solver, force.key(), force.description.components,
                scratch_.first()} {}

  ForceLaw operator()(const ConstantPower& law) const { return law; }
  ForceLaw operator()(const Stochastic& law) const { return law; }
  ForceLaw operator()(const LinearForcing& law) const { return law; }
  ForceLaw operator()(const NudgingTerm& term) const {
    Nudging law = static_cast<const Nudging&>(term);
    law.is_steady = !force_.follows_a_run(target_.ranks, saved_);
    return law;
  }
  ForceLaw operator()(const NoField& /*term*/) const { return {}; }

  template <class Shape>
  ForceLaw operator()(const Enveloped<Shape>& term) const {
    Shape shape = term;
    const double factor = take_factor(shape);

    const std::function<double(double)> formula =
        term.envelope ? term.envelope->as_function() : [](double /*time*/) { return 1.0; };
    if (!std::isfinite(formula(time_))) {
      throw BadInput("{}.envelope is not finite at t = {:g}", target_.name, time_);
    }
    const auto envelope = [formula, name = target_.name, end = end_](double time) {
      double value = formula(time);
      // Round-off can take the last stage past the end, where a formula need not be defined.
      if (!std::isfinite(value) && end && time > *end) value = formula(*end);
      if (!std::isfinite(value)) throw BlowUp("{}.envelope is not finite at t = {:g}", name, time);
      return value;
    };
    if (!force_.is_in(saved_)) {
      const Truncated energy = add_term(target_, shape);
      if constexpr (std::is_same_v<Shape, FileField>) log_remarks(log_, target_, shape);
      return Pattern{projected_waves(energy), envelope, factor};
    }

    force_.add_saved(log_, saved_, target_);
    return Pattern{take_waves(), envelope, factor};
  }

 private:
  /// Projects the sampled pattern to zero mean, and to zero divergence if the field has none. It
  /// also drops modes that are round-off.
  std::vector<Wave> projected_waves(const Truncated& energy) const {
    const bool is_solenoidal = force_.description.is_solenoidal;
    const Vec3<double> k_unit = target_.grid.k_unit();
    const double least = energy.sampled * (is_double_ ? 1e-29 : 1e-13);
    double removed = 0;
    target_.edit([&](Vec3<int> m, Vec3Hat<double>& value) {
      const Mode<double> mode = make_mode<double>(m, k_unit);
      const Vec3Hat<double> before = value;
      if (is_solenoidal) value = solenoidal(mode, before);
      if (mode.k2 == 0) value = {};
      removed += inner(before - value, before - value) * multiplicity(m) / 2;
      if (inner(value, value) <= least) value = {};
    });
    removed = target_.ranks.sum(removed);
    if (!std::isfinite(removed + energy.sampled)) throw BadInput("{} is too large", target_.name);

    const double round_off = is_double_ ? 1e-12 : 1e-5;
    target_.report_loss(log_, "truncation", 1 - energy.retained / energy.sampled, round_off);
    target_.report_loss(log_,
                        force_.description.is_from_deck && !is_solenoidal
                            ? "removal of the mean"
                            : "projection to zero mean and divergence",
                        removed / energy.sampled, round_off * round_off);
    return take_waves();
  }

  /// Moves the modes that are not zero out of the spare components. There may be very many, so they
  /// are counted first, to allocate no more than they need.
  std::vector<Wave> take_waves() const {
    std::size_t count = 0;
    target_.edit([&](Vec3<int> /*m*/, Vec3Hat<double>& /*value*/) { ++count; });
    std::vector<Wave> waves;
    waves.reserve(count);
    target_.edit([&](Vec3<int> m, Vec3Hat<double>& value) {
      waves.push_back({m, std::exchange(value, {})});
    });
    if (target_.grid.is_sheared() &&
        target_.ranks.any(std::ranges::any_of(waves, &Wave::varies_along_x))) {
      throw BadInput("{} varies along x, so physics.shear would tilt it", target_.name);
    }
    return waves;
  }

  Log& log_;
  const FieldForce& force_;
  const SavedForces& saved_;
  double time_;
  std::optional<double> end_;
  bool is_double_;
  ScratchComponents scratch_;  ///< in which a pattern is made
  Target target_;
};

}  // namespace

ForceLaw make_law(Job& job, const Problem& problem, const FieldForce& force,
                  const SavedForces& saved, double time, std::optional<double> end,
                  Solver& solver) {
  return std::visit(LawMaker(job, problem, force, saved, time, end, solver), *force.term);
}

}  // namespace whorl
