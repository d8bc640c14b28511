#include "app/simulation/integrator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "app/fields/forces.hpp"
#include "app/fields/initial_fields.hpp"

namespace whorl {
namespace {

/// Returns the energy of each field's mean, which only a deck's own equations can change.
/// Collective.
std::vector<double> mean_energies(const Communicator& ranks, const EquationDescription& equations,
                                  const ModeStore& state) {
  const Layout& layout = state.layout();
  std::vector<double> energies(equations.fields.size());
  if (layout.mx.contains(0) && layout.my.contains(0)) {
    std::vector<Complex<double>> room;
    const ModeBlock row = ModeBlock::around(layout, {}, room);
    for (std::size_t i = 0; i < energies.size(); ++i) {
      const FieldDescription& field = equations.fields[i];
      for (int component = 0; component < field.size(); ++component) {
        state.get(field.first_component + component, row);
        energies[i] += inner(row.at({}), row.at({})) / 2;
      }
    }
  }
  ranks.sum(energies);
  return energies;
}

/// Gives every mode of a component the same value.
void fill(ModeStore& store, int component, double value) {
  for_each_block(store.layout(), [&](const ModeBlock& block) {
    std::ranges::fill(block.values, Complex<double>{value, value});
    store.set(component, block);
  });
}

/// Returns the prefixes of the fields that have a white force.
std::vector<std::string> kicked_fields(const EquationDescription& equations, const Forces& forces) {
  const auto is_white = [](const ForceTerm& term) {
    const auto* law = std::get_if<Stochastic>(&term);
    return law != nullptr && law->is_white();
  };
  std::vector<std::string> prefixes;
  for (const FieldDescription& field : equations.fields) {
    if (forces.contains(field.name) && std::ranges::any_of(forces.at(field.name), is_white)) {
      prefixes.push_back(field.prefix);
    }
  }
  return prefixes;
}

}  // namespace

Integrator::Integrator(Job& job, const Settings& settings, Engine engine)
    : job_(job),
      settings_(settings),
      equations_(describe_equations(settings.problem)),
      engine_(std::move(engine)),
      clock_(settings.time, equations_.wave_frequency),
      energy_budget_(settings.problem) {
  log_notes();
}

void Integrator::start(const Continuation& from) {
  const Checkpoint* checkpoint = from.checkpoint;
  history_ = from.history;
  if (checkpoint != nullptr) restore(checkpoint->header());
  if (from.time) clock_.land_on(*from.time);
  const auto carried =
      checkpoint != nullptr ? checkpoint->header().carried : std::map<std::string, double>{};
  shear_.restore(clock_.time(), carried);
  follow_shear();
  set_initial_fields(job_, settings_.problem, settings_.initial, checkpoint, *engine_.solver);
  if (from.adds_perturbations) add_perturbations();
  begin(SavedForces(checkpoint), carried, from.is_unchanged);
  particles_.start(SavedParticles::in(checkpoint), from.is_unchanged,
                   from.time && checkpoint != nullptr ? *from.time - checkpoint->header().time : 0);
}

Handover Integrator::hand_over(bool with_modes) {
  const std::size_t n_components = equations_.components.size();
  const std::span tables = std::span(stored_fields_).first(stored_fields_.size() - n_components);
  Handover handover{header(), SavedForces(tables), particles_.save(), std::nullopt};
  if (with_modes) {
    const std::span<std::byte> state = engine_.memory->bytes({0, static_cast<int>(n_components)});
    engine_.backend->copy(state.data(), handover.modes.emplace(state.size()).data(), state.size());
  }
  return handover;
}

void Integrator::take_over(const Handover& from, bool is_unchanged) {
  history_ = from.header.history;
  restore(from.header);
  shear_.restore(clock_.time(), from.header.carried);
  follow_shear();
  if (from.modes) {
    engine_.backend->copy(from.modes->data(), engine_.memory->bytes({0, 1}).data(),
                          from.modes->size());
  }
  engine_.solver->set_forces({}, now());
  begin(from.forces, from.header.carried, is_unchanged);
  particles_.start(from.particles, is_unchanged);
}

void Integrator::restore(const CheckpointHeader& header) {
  clock_.restore(header);
  energy_budget_.restore(header.carried);
  stiff_limit_.restore(header.carried);
  is_stiff_ = header.carried_or_zero("is_stiff") != 0;
}

/// Gives the solver the present strain, and the clock the next remap.
void Integrator::follow_shear() {
  engine_.solver->set_strain(shear_.strain(clock_.time()));
  clock_.set_remap(shear_.next_remap());
}

void Integrator::remap(Step& step) {
  const std::vector<double> losses = engine_.solver->remap();
  for (std::size_t i = 0; i < losses.size(); ++i) step.budgets[i].remap_loss = losses[i];
  shear_.count_remap();
}

/// Sets the forces and the monitors, once the fields and the clock are ready.
void Integrator::begin(const SavedForces& saved, const std::map<std::string, double>& carried,
                       bool is_unchanged) {
  Solver& solver = *engine_.solver;
  const ActiveForces forces =
      set_forces(job_, settings_.problem, settings_.forces, saved, now(), settings_.time, solver);
  stored_fields_ = forces.stored;
  references_.start(job_, saved, clock_.time(), settings_.time);
  if (is_unchanged) references_.warn_if_replaced(job_.log, carried);
  std::vector<ForceStrength> strengths = forces.strengths;
  std::ranges::copy(references_.strengths(), std::back_inserter(strengths));
  if (const auto& deck = settings_.problem.deck) {
    for (const auto& function : deck->functions_of_time(settings_.problem.grid)) {
      strengths.push_back({.rms = 1, .envelope = function});
    }
  }
  force_limit_ = {strengths, settings_.problem.grid, settings_.time.cfl};
  if (is_unchanged) source_limit_.restore(carried);
  const std::vector<double> means = mean_energies(job_.ranks, equations_, solver.state());
  note_mean_flow(means);
  blow_up_monitor_.start(means, carried);
  if (!is_unchanged) stiff_limit_.begin_relaxation(clock_.time(), series(), means);
  for (int i = 0; i < std::ssize(equations_.components); ++i) {
    stored_fields_.push_back({equations_.components[i], &solver.state(), i});
  }
  log_notes();
}

void Integrator::load(Job& job, const StoredState& stored) {
  const Problem& problem = settings_.problem;
  const Checkpoint* checkpoint = stored.checkpoint;
  Solver& solver = *engine_.solver;
  series_.reset();
  energy_budget_ = EnergyBudget(problem);
  if (checkpoint != nullptr) {
    clock_.restore(checkpoint->header());
    energy_budget_.restore(checkpoint->header().carried);
  } else {
    clock_.jump_to(stored.step, stored.time);
    energy_budget_.forget_history(kicked_fields(equations_, settings_.forces));
  }
  shear_.start(clock_.time(),
               checkpoint != nullptr ? checkpoint->header().strain() : stored.strain);
  solver.set_strain(shear_.strain(clock_.time()));
  // Only a checkpoint whose modes all fit is copied. Any other field is added to the state.
  if (checkpoint == nullptr || !problem.grid.retains_all_of(checkpoint->header().grid)) {
    for (int i = 0; i < std::ssize(equations_.components); ++i) fill(solver.state(), i, 0);
  }
  set_initial_fields(job, problem, stored.fields, checkpoint, solver);
  const ActiveForces forces = set_forces(job, problem, settings_.forces, SavedForces(checkpoint),
                                         now(), settings_.time, solver);
  references_.start(job, SavedForces(checkpoint), clock_.time(), settings_.time);
  for (const int table : forces.fresh_tables) fill(*solver.force_tables(), table, std::nan(""));
  note_mean_flow(mean_energies(job_.ranks, equations_, solver.state()));
  series();  // tells the solver the time, and throws if a field is not finite
}

void Integrator::note_mean_flow(const std::vector<double>& mean_energies) {
  if (equations_.has_velocity()) {
    energy_budget_.set_mean_flow_energy(mean_energies[equations_.velocity_number()]);
  }
}

void Integrator::add_perturbations() {
  const Problem& problem = settings_.problem;
  const double epsilon = problem.precision == Precision::float64
                             ? std::numeric_limits<double>::epsilon()
                             : std::numeric_limits<float>::epsilon();
  for (std::size_t i = 0; i < equations_.fields.size(); ++i) {
    const FieldDescription& field = equations_.fields[i];
    const auto terms = settings_.perturbations.find(field.name);
    if (terms == settings_.perturbations.end()) continue;
    const double before = engine_.solver->energies()[i];
    const double own = add_perturbation(job_, problem, field, terms->second, *engine_.solver);
    // The change is not the perturbation's own energy: it includes the product with the field.
    const double change = engine_.solver->energies()[i] - before;
    energy_budget_.add_perturbation(field, change);
    job_.log.line(
        "perturbed  {} by a field of energy {:.6g}, which changed its energy of {:.6g} by {:.6g}",
        field.name, own, before, change);
    if (own <= power(10 * epsilon, 2) * before) {
      job_.log.line("warning: perturb.{} is so weak that round-off in {} precision may swallow it",
                    field.name, name_of(problem.precision));
    }
  }
}

void Integrator::note_edits(const std::vector<std::size_t>& fields,
                            const std::vector<double>& energies) {
  const std::vector<double> after = engine_.solver->energies();
  for (const std::size_t i : fields) {
    const FieldDescription& field = equations_.fields[i];
    energy_budget_.add_perturbation(field, after[i] - energies[i]);
    if (!edited_fields_.insert(i).second) continue;
    add_to_history(fmt::format("a program changed {}, and may have done so again", field.name));
  }
  series_.reset();
  const std::vector<double> means = mean_energies(job_.ranks, equations_, engine_.solver->state());
  note_mean_flow(means);
  blow_up_monitor_.note_edit(means, after);
  stiff_limit_.begin_relaxation(clock_.time(), series(), means);
  particles_.note_jump();
}

/// A control loop may change a key at every step, so the history has a limit.
void Integrator::add_to_history(const std::string& event) {
  constexpr std::size_t most_bytes = 1U << 20U;
  if (history_.size() > most_bytes) return;
  history_ += fmt::format("step {}, t = {:.9g}: {}\n", clock_.step(), clock_.time(), event);
  if (history_.size() > most_bytes) history_ += "later changes are only in log.txt\n";
}

void Integrator::log_notes() {
  for (const std::string& note : engine_.take_notes(job_.ranks)) job_.log.line("note: {}", note);
}

double Integrator::choose_dt(double signal_rate) {
  const double time = clock_.time();
  const double dt = clock_.choose_dt(signal_rate, [&](double fitted, double usual) {
    const double gradual = source_limit_.shorten(fitted, usual);
    const double sheared = std::min(gradual, stiff_limit_.longest_under_shear());
    const double limit = stiff_limit_.shorten(time, sheared);
    is_stiff_ = is_stiff_ || limit < sheared;
    const double chosen = force_limit_.shorten(time, limit, limit == fitted ? usual : limit);
    source_limit_.after_step(chosen, chosen < fitted);
    return chosen;
  });
  if (!clock_.is_adaptive()) {
    const double limit = stiff_limit_.shorten(time, dt);
    // A step that leaps over a whole decay is cut to under a third. The later steps of a relaxation
    // are cut by less, and by then it is over.
    if (limit < dt / 3) stiffness_warnings_.fixed_step_exceeds(limit, clock_.step() + 1);
    if (const double longest = stiff_limit_.longest_under_shear(); dt > 1.5 * longest) {
      stiffness_warnings_.fixed_step_outruns_shear(longest);
    }
  }
  blow_up_monitor_.before_step(dt, signal_rate, force_limit_.cells_crossed(time, dt));
  return dt;
}

/// The signal rate is measured even for a fixed step, because series.csv reports the CFL number.
void Integrator::step() {
  series_.reset();
  double signal_rate = 0;
  Step step = engine_.solver->adaptive_step(
      [&](double rate) { return choose_dt(signal_rate = rate); }, now());
  if (!step.finite) {
    throw clock_.blow_up(Clock::When::in_step, "the fields are no longer finite");
  }
  clock_.advance(step.dt);
  if (clock_.is_remap_due()) remap(step);
  follow_shear();
  energy_budget_.add_step(step, signal_rate);
  is_stiff_ = is_stiff_ || step.scheme == Scheme::etdrk4;
  stiffness_warnings_.after_step(step, now());
  // The solver plans for etdrk4 when it first needs it.
  if (step.scheme == Scheme::etdrk4 && !std::exchange(has_taken_etdrk4_, true)) log_notes();
  blow_up_monitor_.after_step(step);
  if (settings_.problem.particles.empty()) return;
  engine_.solver->profile().time(Phase::particles, [&] { particles_.step(step.dt); });
}

const Columns& Integrator::series() {
  if (series_) return *series_;
  const Means means = engine_.solver->means(clock_.time());
  if (settings_.problem.deck) {
    note_mean_flow(mean_energies(job_.ranks, equations_, engine_.solver->state()));
  }
  series_.emplace().add("dt", clock_.dt());
  energy_budget_.report(means, *series_);
  if (settings_.problem.grid.is_sheared()) series_->add("strain", strain());
  blow_up_monitor_.inspect(means.balances);
  return *series_;
}

CheckpointHeader Integrator::header() const {
  CheckpointHeader header{};
  header.version = version;
  header.grid = settings_.problem.grid;
  header.precision = settings_.problem.precision;
  header.components = equations_.components;
  header.deck = settings_.full_deck;
  header.history = history_;
  header.permanent = settings_.output.keep == OutputSettings::keep_all;
  header.particles = particles_.headers();
  clock_.save(header);
  shear_.save(clock_.time(), header.carried);
  energy_budget_.save(header.carried);
  blow_up_monitor_.save(header.carried);
  stiff_limit_.save(header.carried);
  source_limit_.save(header.carried);
  references_.save(header.carried);
  header.carried["is_stiff"] = is_stiff_ ? 1 : 0;
  return header;
}

}  // namespace whorl
