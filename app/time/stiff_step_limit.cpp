#include "app/time/stiff_step_limit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "solver/problem/decay_rates.hpp"

namespace whorl {
namespace {

/// A step that follows a decay takes this many e-folds of it.
constexpr double e_folds_per_step = 0.5;

/// No step is cut below this share of its proposed length. From there, recovery takes 40 steps.
constexpr double least_share = 1e-7;

bool is_stiff(double dt, double rate) { return dt * rate > stiffness_limit(Scheme::automatic); }

bool may_take_etdrk4(Scheme scheme) {
  return scheme == Scheme::automatic || scheme == Scheme::etdrk4;
}

}  // namespace

StiffStepLimit::StiffStepLimit(const Problem& problem, Solver& solver)
    : solver_(solver), fields_(describe_equations(problem).fields) {
  if (!may_take_etdrk4(problem.scheme)) return;
  const DecayRates decay(problem);
  fastest_decay_ = decay.fastest();
  // A step that is not stiff is accurate, whatever the shear.
  if (fastest_decay_ > 0) {
    longest_under_shear_ = std::max(decay.longest_sheared_step(), 1 / fastest_decay_);
  }
}

void StiffStepLimit::begin_relaxation(double time, const Columns& row,
                                      const std::vector<double>& mean_energies) {
  relaxation_start_ = time;
  relaxation_rate_ = 0;
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const auto column = [&](const char* name) {
      return row.has(fields_[i].prefix + name) ? row[fields_[i].prefix + name] : 0;
    };
    const double energy = row[fields_[i].energy_name()] - mean_energies[i];
    const double loss = column("dissipation") + column("drag") - column("injection") -
                        column("exchange") - column("term_power") - column("production");
    if (energy > 0) relaxation_rate_ = std::max(relaxation_rate_, loss / (2 * energy));
  }
  relaxation_rate_ = std::min(relaxation_rate_, fastest_decay_);
}

double StiffStepLimit::shorten(double time, double dt) const {
  if (!is_stiff(dt, fastest_decay_)) return dt;
  double limit = dt;
  if (is_stiff(dt, relaxation_rate_)) {
    limit = std::max(e_folds_per_step / relaxation_rate_, (time - relaxation_start_) / 2);
  }
  if (const double rate = solver_.decay_of_amplified_bands(); is_stiff(dt, rate)) {
    limit = std::min(limit, e_folds_per_step / rate);
  }
  const double round_off = 16 * std::numeric_limits<double>::epsilon() * std::abs(time);
  return std::min(dt, std::max({limit, least_share * dt, round_off}));
}

void StiffStepLimit::save(std::map<std::string, double>& carried) const {
  carried.insert({{"relaxation_start", relaxation_start_}, {"relaxation_rate", relaxation_rate_}});
}

void StiffStepLimit::restore(const std::map<std::string, double>& carried) {
  if (carried.contains("relaxation_start") && carried.contains("relaxation_rate")) {
    relaxation_start_ = carried.at("relaxation_start");
    relaxation_rate_ = carried.at("relaxation_rate");
  }
}

}  // namespace whorl
