#include "app/fields/initial_fields.hpp"

#include <cmath>

#include "app/fields/file_field.hpp"
#include "io/table/spectrum_table.hpp"
#include "solver/kernels/modes.hpp"

namespace whorl {
namespace {

std::span<const InitialTerm> terms_of(const InitialFields& initial, const FieldDescription& field) {
  const auto found = initial.find(field.name);
  return found == initial.end() ? std::span<const InitialTerm>() : found->second;
}

bool stores(const Checkpoint* checkpoint, const FieldDescription& field) {
  return checkpoint != nullptr && checkpoint->has(field.components.front());
}

Truncated add_terms(Log& log, const Target& target, std::span<const InitialTerm> terms) {
  Truncated total;
  for (const InitialTerm& term : terms) {
    const Truncated energy =
        std::visit([&](const auto& kind) { return add_term(target, kind); }, term);
    if (const auto* random = std::get_if<RandomField>(&term)) log_remarks(log, target, *random);
    if (const auto* file = std::get_if<FileField>(&term)) log_remarks(log, target, *file);
    total = {total.sampled + energy.sampled, total.retained + energy.retained};
  }
  return total;
}

/// On the same grid the field comes back bit for bit.
Truncated load(const Target& target, const Checkpoint& checkpoint) {
  ModeStore& state = target.solver.state();
  Truncated energy;
  for (int i = 0; i < std::ssize(target.components); ++i) {
    const std::string& component = target.components[i];
    const auto get = [&](const ModeBlock& block) {
      checkpoint.get(target.ranks, component, block);
    };
    energy.sampled += checkpoint.energy(component);
    if (!target.grid.retains_all_of(checkpoint.header().grid)) {
      energy.retained += target.add_modes(i, get);
      continue;
    }
    energy.retained += checkpoint.energy(component);
    for_each_block(state.layout(), [&](const ModeBlock& block) {
      get(block);
      state.set(target.first_component + i, block);
    });
  }
  return energy;
}

/// In a cube, nothing but its divergence shows that a vector was stored as [x][y][z].
void suspect_axes(Log& log, const Target& target, std::span<const InitialTerm> terms) {
  for (const InitialTerm& term : terms) {
    if (const auto* file = std::get_if<FileField>(&term)) {
      suggest_other_axes(log, *file, target.grid, target.components, target.name);
    }
  }
}

/// Projects a vector to zero divergence, and returns the energy that this removed.
double project(const Target& target) {
  const Vec3<double> k_unit = target.grid.k_unit();
  double removed = 0;
  target.edit([&](Vec3<int> m, Vec3Hat<double>& value) {
    const Vec3Hat<double> before = value;
    value = solenoidal(make_mode<double>(m, k_unit, target.solver.strain()), before);
    removed += inner(before - value, before - value) * multiplicity(m) / 2;
  });
  return target.ranks.sum(removed);
}

}  // namespace

std::vector<Path> checked_input_files(const Problem& problem, const InitialFields& initial,
                                      const Checkpoint* checkpoint, double strain) {
  std::vector<Path> paths;
  for (const FieldDescription& field : describe_equations(problem).fields) {
    if (stores(checkpoint, field)) continue;
    for (const InitialTerm& term : terms_of(initial, field)) {
      if (const auto* file = std::get_if<FileField>(&term)) {
        check_file(*file, problem.grid, field.components);
        check_strain(*file, strain);
        paths.insert(paths.end(), file->paths.begin(), file->paths.end());
      } else if (const auto* random = std::get_if<RandomField>(&term);
                 random != nullptr && random->spectrum && random->spectrum->is_file) {
        paths.emplace_back(random->spectrum->text);
        const SpectrumTable table(paths.back());
      }
    }
  }
  return paths;
}

void set_initial_fields(Job& job, const Problem& problem, const InitialFields& initial,
                        const Checkpoint* checkpoint, Solver& solver) {
  const bool is_double =
      problem.precision == Precision::float64 &&
      (checkpoint == nullptr || checkpoint->header().precision == Precision::float64);
  const double round_off = is_double ? 1e-12 : 1e-5;
  bool is_loaded_exactly =
      checkpoint != nullptr && checkpoint->header().precision == problem.precision;

  const std::vector<FieldDescription> fields = describe_equations(problem).fields;
  std::vector<std::pair<Target, double>> energies;
  for (const FieldDescription& field : fields) {
    const bool is_stored = checkpoint != nullptr && stores(checkpoint, field);
    const Target target{
        job.ranks,        problem.grid,
        solver,           fmt::format("{}{}", is_stored ? "" : "initial.", field.name),
        field.components, field.first_component};
    const Truncated energy = is_stored ? load(target, *checkpoint)
                                       : add_terms(job.log, target, terms_of(initial, field));
    target.report_loss(job.log, "truncation", 1 - energy.retained / energy.sampled, round_off);
    energies.emplace_back(target, energy.sampled);
    is_loaded_exactly = is_loaded_exactly && is_stored;
  }
  if (is_loaded_exactly) return;

  const std::vector<double> removed = solver.constrain();
  for (std::size_t field = 0; field < removed.size(); ++field) {
    const auto& [target, energy] = energies[field];
    const double lost = removed[field];
    if (!std::isfinite(lost + energy)) {
      throw BadInput("{} is too large for {} precision", target.name, name_of(problem.precision));
    }
    target.report_loss(job.log, "projection to zero divergence", lost / energy,
                       round_off * round_off);
    if (lost > 0.01 * energy && !stores(checkpoint, fields[field])) {
      suspect_axes(job.log, target, terms_of(initial, fields[field]));
    }
  }
}

double add_perturbation(Job& job, const Problem& problem, const FieldDescription& field,
                        std::span<const InitialTerm> terms, Solver& solver) {
  const ScratchComponents scratch = solver.borrow_scratch(field.size());
  const Target spare{job.ranks,        problem.grid,   solver, "perturb." + field.name,
                     field.components, scratch.first()};
  const Truncated energy = add_terms(job.log, spare, terms);
  const double lost = field.is_solenoidal ? project(spare) : 0;

  Target target = spare;
  target.first_component = field.first_component;
  double added = 0;
  for (int i = 0; i < field.size(); ++i) {
    added += target.add_modes(
        i, [&](const ModeBlock& block) { solver.state().get(scratch.first() + i, block); });
  }
  if (!std::isfinite(added + lost + energy.sampled)) {
    throw BadInput("{} is too large for {} precision", spare.name, name_of(problem.precision));
  }

  const double round_off = problem.precision == Precision::float64 ? 1e-12 : 1e-5;
  spare.report_loss(job.log, "truncation", 1 - energy.retained / energy.sampled, round_off);
  spare.report_loss(job.log, "projection to zero divergence", lost / energy.sampled,
                    round_off * round_off);
  if (lost > 0.01 * energy.sampled) suspect_axes(job.log, spare, terms);
  return added;
}

}  // namespace whorl
