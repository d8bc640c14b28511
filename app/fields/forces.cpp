#include "app/fields/forces.hpp"

#include <algorithm>
#include <cmath>

#include "app/fields/file_field.hpp"
#include "app/fields/force_law.hpp"
#include "solver/kernels/modes.hpp"

namespace whorl {
namespace {

/// The share of an energy below which a part of it is round-off.
double round_off_in_energy(const Problem& problem) {
  return problem.precision == Precision::float64 ? 1e-28 : 1e-12;
}

/// A constant-power force amplifies its band at the rate power / (2 band_energy). So the band must
/// hold more than round-off, and more than one fixed step would inject.
void check_band_energy(const Problem& problem, const FieldForce& force, double band_energy,
                       const Balance& balance, std::optional<double> fixed_dt) {
  const double power = std::get<ConstantPower>(*force.term).power;
  const double k = problem.grid.shell_width();
  const double energy_scale =
      std::max(balance.energy_over_k * k, std::cbrt(power * power / (k * k)));
  if (!(band_energy > round_off_in_energy(problem) * energy_scale)) {
    throw BadInput(
        "{0}: constant-power amplifies what {1} has in its band and components, and it has nothing "
        "there; give initial.{1} some energy there, or use \"stochastic\" forcing",
        force.key(), force.description.name);
  }
  if (power * fixed_dt.value_or(0) > band_energy) {
    throw BadInput(
        "{}: its band holds an energy of {:.3g}, less than one step of time.dt would inject; start "
        "with more, or let the step adapt with time.cfl=0.5",
        force.key(), band_energy);
  }
}

/// No factor brings a field of round-off to a given energy.
void check_can_hold_energy(const Problem& problem, const FieldForce& force, double energy) {
  const auto& law = std::get<LinearForcing>(*force.term);
  if (!law.holds_energy() || energy > round_off_in_energy(problem) * law.energy) return;
  throw BadInput(
      "{0}: linear forcing amplifies what {1} has besides its mean, and it has nothing there; give "
      "initial.{1} some energy",
      force.key(), force.description.name);
}

/// A fixed rate is no mistake then, because something else may set the field going.
void note_nothing_to_amplify(Log& log, const Problem& problem, const FieldForce& force,
                             double band_energy, const Balance& balance) {
  const double energy_scale = balance.energy_over_k * problem.grid.shell_width();
  if (band_energy > round_off_in_energy(problem) * energy_scale) return;
  log.line(
      "note: {0} has no effect as yet, because linear forcing amplifies what {1} has besides its "
      "mean, and it has nothing in the forced modes",
      force.key(), force.description.name);
}

/// A force that depends on the field has no strength here, because the solver includes its rate in
/// the signal rate.
ForceStrength strength_of(const Communicator& ranks, const FieldForce& force,
                          const Force& applied) {
  ForceStrength strength{force.effect()};
  if (const auto* law = std::get_if<Stochastic>(&applied.law)) {
    strength.power = law->power;
    strength.correlation_time = law->correlation_time;
  } else if (const auto* pattern = std::get_if<Pattern>(&applied.law)) {
    double square = 0;
    for (const auto& [m, amplitude] : pattern->waves) {
      square += inner(amplitude, amplitude) * multiplicity(m);
    }
    strength.rms = std::abs(pattern->factor) * std::sqrt(ranks.sum(square));
    strength.envelope = pattern->envelope;
  }
  return strength;
}

}  // namespace

std::vector<Path> checked_force_files(const Problem& problem, const Forces& forces,
                                      const SavedForces& saved) {
  std::vector<Path> paths;
  for (const FieldForce& force : list_forces(problem, forces)) {
    const FileField* file = std::get_if<Enveloped<FileField>>(force.term);
    if (const auto* term = std::get_if<NudgingTerm>(force.term);
        term != nullptr && !term->names_a_run()) {
      file = &term->reference;
    }
    if (file == nullptr) continue;
    if (!force.is_in(saved)) {
      check_file(*file, problem.grid, force.description.components);
    }
    paths.insert(paths.end(), file->paths.begin(), file->paths.end());
  }
  return paths;
}

ActiveForces set_forces(Job& job, const Problem& problem, const Forces& forces,
                        const SavedForces& saved, Instant now, const TimeSettings& time,
                        Solver& solver) {
  const std::vector<FieldForce> all = list_forces(problem, forces);
  if (all.empty()) return {};
  const std::vector<Balance> balances = solver.means(now.time).balances;

  ActiveForces active;
  std::vector<Force> laws;
  for (const FieldForce& force : all) {
    laws.push_back({force.field, make_law(job, problem, force, saved, now.time, time.end, solver)});
    active.strengths.push_back(strength_of(job.ranks, force, laws.back()));
  }
  const std::vector<ForceReport> reports = solver.set_forces(std::move(laws), now);

  ModeStore& tables = *solver.force_tables();
  for (std::size_t i = 0; i < all.size(); ++i) {
    const FieldForce& force = all[i];
    if (std::holds_alternative<ConstantPower>(*force.term)) {
      check_band_energy(problem, force, reports[i].band_energy, balances[force.field], time.dt);
    }
    if (std::holds_alternative<LinearForcing>(*force.term)) {
      check_can_hold_energy(problem, force, reports[i].band_energy);
      note_nothing_to_amplify(job.log, problem, force, reports[i].band_energy,
                              balances[force.field]);
    }
    if (force.follows_a_run(job.ranks, saved)) continue;
    for (int component = 0; component < std::ssize(force.datasets); ++component) {
      const StoredField table{force.datasets[component], &tables,
                              reports[i].first_table + component};
      active.stored.push_back(table);
      if (!std::holds_alternative<Stochastic>(*force.term)) continue;
      if (!force.is_in(saved)) {
        active.fresh_tables.push_back(table.component);
        continue;
      }
      for_each_block(tables.layout(), [&](const ModeBlock& block) {
        saved.get(job.ranks, table.name, block);
        tables.set(table.component, block);
      });
    }
  }
  return active;
}

}  // namespace whorl
