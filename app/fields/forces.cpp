#include "app/fields/forces.hpp"

#include <algorithm>
#include <cmath>

#include "io/deck/formula.hpp"
#include "solver/kernels/modes.hpp"

namespace whorl {
namespace {

/// One term of the deck, on its field.
struct Placed {
  int field;
  FieldDescription describe_equations;
  const ForceTerm* term;
  /// Of its components in a checkpoint. Empty if it can be made again from the deck alone.
  std::vector<std::string> datasets;

  std::string key() const { return "forcing." + describe_equations.name; }
  bool is_in(const Checkpoint* checkpoint) const {
    return checkpoint != nullptr && !datasets.empty() && checkpoint->has(datasets.front());
  }
};

/// All that a stored table depends on, so that a changed force does not take up the old one's.
std::string identity_of(const ForceTerm& term) {
  if (const auto* file = std::get_if<Enveloped<FileField>>(&term)) return file->identity();
  const auto* law = std::get_if<Stochastic>(&term);
  if (law == nullptr || law->is_white()) return {};
  return fmt::format("{} {} {} {} {} {} {} {} {} {} {}", law->power, law->band.lo, law->band.hi,
                     law->band_perp.lo, law->band_perp.hi, law->band_z.lo, law->band_z.hi,
                     law->polarisation.axes.bits, law->polarisation.helicity, law->correlation_time,
                     law->seed) +
         (law->interval > 0 ? fmt::format(" {}", law->interval) : "");
}

std::vector<Placed> place(const Problem& problem, const Forces& forces) {
  std::vector<Placed> placed;
  const std::vector<FieldDescription> fields = describe_equations(problem).fields;
  for (int field = 0; field < std::ssize(fields); ++field) {
    const auto terms = forces.find(fields[field].name);
    if (terms == forces.end()) continue;
    std::map<std::string, int> repeats;
    for (const ForceTerm& term : terms->second) {
      if (std::holds_alternative<NoField>(term)) continue;
      placed.push_back({field, fields[field], &term, {}});
      const std::string identity = identity_of(term);
      if (identity.empty()) continue;
      const Hash hash = hash_of(hash_of_text(identity), repeats[identity]++);
      for (const std::string& component : fields[field].components) {
        placed.back().datasets.push_back(fmt::format("forcing/{}-{:016x}", component, hash));
      }
    }
  }
  return placed;
}

/// A file's amplitude is kept apart from its pattern, so that a restart can change it without the
/// file.
template <class Shape>
double take_factor(Shape& shape) {
  if constexpr (std::is_same_v<Shape, FileField>) return std::exchange(shape.amplitude, 1);
  return 1;
}

/// Turns a term into the law that the solver applies. A pattern is made in the solver's spare
/// components, as an initial field is in its state.
class LawMaker {
 public:
  using Law = decltype(Force::law);

  LawMaker(Job& job, const Problem& problem, const Placed& placed, const Checkpoint* checkpoint,
           double time, std::optional<double> end, Solver& solver)
      : log_(job.log),
        placed_(placed),
        checkpoint_(checkpoint),
        time_(time),
        end_(end),
        is_double_(problem.precision == Precision::float64),
        target_{job.ranks,
                problem.grid,
                solver,
                placed.key(),
                placed.describe_equations.components,
                static_cast<int>(describe_equations(problem).components.size())} {}

  Law operator()(const ConstantPower& law) const { return law; }
  Law operator()(const Stochastic& law) const { return law; }
  Law operator()(const NoField& /*term*/) const { return {}; }

  template <class Shape>
  Law operator()(const Enveloped<Shape>& term) const {
    Shape shape = term;
    const double factor = take_factor(shape);

    Formula formula(term.envelope ? term.envelope->front() : "1", {"t"});
    if (!std::isfinite(formula({&time_, 1}))) {
      throw BadInput("{}.envelope is not finite at t = {:g}", target_.name, time_);
    }
    const auto envelope = [formula, name = target_.name, end = end_](double time) mutable {
      double value = formula({&time, 1});
      // Round-off can take the last stage past the end, where a formula need not be defined.
      if (!std::isfinite(value) && end && time > *end) value = formula({&*end, 1});
      if (!std::isfinite(value)) throw BlowUp("{}.envelope is not finite at t = {:g}", name, time);
      return value;
    };
    if (!placed_.is_in(checkpoint_)) {
      const Truncated energy = add_term(target_, shape);
      if constexpr (std::is_same_v<Shape, FileField>) note_doubts(log_, target_, shape);
      return Pattern{made(energy), envelope, factor};
    }

    log_.line(
        "note: {} is the copy in the checkpoint; give its file another name to have that read",
        target_.name);
    for (int i = 0; i < placed_.describe_equations.size(); ++i) {
      target_.add_modes(i, [&](const ModeBlock& block) {
        checkpoint_->get(target_.ranks, placed_.datasets[i], block);
      });
    }
    return Pattern{collect(), envelope, factor};
  }

 private:
  /// Projects what has been sampled, drops its mean, and leaves out its round-off.
  std::vector<Wave> made(const Truncated& energy) const {
    const Polarisation polarisation{placed_.describe_equations.is_vector(), Axes::all()};
    const Vec3<double> k_unit = target_.grid.k_unit();
    const double least = energy.sampled * (is_double_ ? 1e-29 : 1e-13);
    double removed = 0;
    target_.edit([&](Vec3<int> m, Vec3Hat<double>& value) {
      const Mode<double> mode = make_mode<double>(m, k_unit);
      const Vec3Hat<double> before =
          std::exchange(value, mode.k2 > 0 ? polarisation.project(mode, value) : Vec3Hat<double>{});
      removed += inner(before - value, before - value) * multiplicity(m) / 2;
      if (inner(value, value) <= least) value = {};
    });
    removed = target_.ranks.sum(removed);
    if (!std::isfinite(removed + energy.sampled)) throw BadInput("{} is too large", target_.name);

    const double round_off = is_double_ ? 1e-12 : 1e-5;
    target_.report_loss(log_, "truncation", 1 - energy.retained / energy.sampled, round_off);
    target_.report_loss(log_, "projection to zero mean and divergence", removed / energy.sampled,
                        round_off * round_off);
    return collect();
  }

  /// Takes out the modes that are not zero. They may be many, so they get no more room than they
  /// need.
  std::vector<Wave> collect() const {
    std::size_t count = 0;
    target_.edit([&](Vec3<int> /*m*/, Vec3Hat<double>& /*value*/) { ++count; });
    std::vector<Wave> waves;
    waves.reserve(count);
    target_.edit([&](Vec3<int> m, Vec3Hat<double>& value) {
      waves.push_back({m, std::exchange(value, {})});
    });
    return waves;
  }

  Log& log_;
  const Placed& placed_;
  const Checkpoint* checkpoint_;
  double time_;
  std::optional<double> end_;
  bool is_double_;
  Target target_;
};

/// Its gain is the power over that energy, so round-off will not do, and a fixed step must follow
/// it.
void check_band_energy(const Problem& problem, const Placed& placed, double band_energy,
                       const Balance& balance, std::optional<double> fixed_dt) {
  const double power = std::get<ConstantPower>(*placed.term).power;
  const double k = problem.grid.shell_width();
  const double energy_scale =
      std::max(balance.energy_over_k * k, std::cbrt(power * power / (k * k)));
  const double round_off = problem.precision == Precision::float64 ? 1e-28 : 1e-12;
  if (!(band_energy > round_off * energy_scale)) {
    throw BadInput(
        "{0}: constant-power amplifies what {1} has in its band and components, and it has nothing "
        "there; give initial.{1} some energy there, or use \"stochastic\" forcing",
        placed.key(), placed.describe_equations.name);
  }
  if (power * fixed_dt.value_or(0) > band_energy) {
    throw BadInput(
        "{}: its band holds an energy of {:.3g}, less than one step of time.dt would inject; start "
        "with more, or let the step adapt with time.cfl=0.5",
        placed.key(), band_energy);
  }
}

/// A constant-power force has none: the solver counts its gain among the signals.
ForceStrength strength_of(const Communicator& ranks, const Placed& placed, const Force& force) {
  ForceStrength strength;
  if (placed.describe_equations.is_vector()) strength.effect = ForceStrength::Effect::speed;
  if (placed.describe_equations.accelerates) strength.effect = ForceStrength::Effect::acceleration;
  if (const auto* law = std::get_if<Stochastic>(&force.law)) {
    strength.power = law->power;
    strength.correlation_time = law->correlation_time;
  } else if (const auto* pattern = std::get_if<Pattern>(&force.law)) {
    double square = 0;
    for (const auto& [m, amplitude] : pattern->waves) {
      square += inner(amplitude, amplitude) * multiplicity(m);
    }
    strength.rms = std::abs(pattern->factor) * std::sqrt(ranks.sum(square));
    strength.envelope = pattern->envelope;
  }
  return strength;
}

/// The room that one term takes, on a field of some components.
template <class Kind>
ForceSize size_of_kind(const Grid& grid, const Kind& kind, int components, bool at_worst) {
  if constexpr (std::is_same_v<Kind, Stochastic>) {
    return {kind.reach(), table_count(kind, components)};
  } else if constexpr (std::is_same_v<Kind, ConstantPower>) {
    return {kind.reach()};
  } else if constexpr (requires { kind.wavenumber; }) {
    return {1.0 * kind.wavenumber * grid.k_unit(), components};
  } else {
    const double k = at_worst ? Interval{}.hi : 0;
    return {{k, k, k}, components, at_worst ? 1 : 0};
  }
}

}  // namespace

ForceSize size_of(const Problem& problem, const Forces& forces, bool at_worst) {
  ForceSize all;
  for (const Placed& placed : place(problem, forces)) {
    const ForceSize one = std::visit(
        [&](const auto& kind) {
          return size_of_kind(problem.grid, kind, placed.describe_equations.size(), at_worst);
        },
        *placed.term);
    for (int axis = 0; axis < 3; ++axis) {
      all.reach[axis] = std::max(all.reach[axis], one.reach[axis]);
    }
    all.tables += one.tables;
    all.full_patterns += one.full_patterns;
  }
  return all;
}

std::vector<Path> checked_force_files(const Problem& problem, const Forces& forces,
                                      const Checkpoint* checkpoint) {
  std::vector<Path> paths;
  for (const Placed& placed : place(problem, forces)) {
    const auto* file = std::get_if<Enveloped<FileField>>(placed.term);
    if (file == nullptr) continue;
    if (!placed.is_in(checkpoint))
      check_file(*file, problem.grid, placed.describe_equations.components);
    paths.insert(paths.end(), file->paths.begin(), file->paths.end());
  }
  return paths;
}

ActiveForces set_forces(Job& job, const Problem& problem, const Forces& forces,
                        const Checkpoint* checkpoint, Instant now, const TimeSettings& time,
                        Solver& solver) {
  const std::vector<Placed> all = place(problem, forces);
  if (all.empty()) return {};
  const std::vector<Balance> balances = solver.means(now.time).balances;

  ActiveForces active;
  std::vector<Force> laws;
  for (const Placed& placed : all) {
    const LawMaker maker(job, problem, placed, checkpoint, now.time, time.end, solver);
    laws.push_back({placed.field, std::visit(maker, *placed.term)});
    active.strengths.push_back(strength_of(job.ranks, placed, laws.back()));
  }
  const std::vector<ForceReport> reports = solver.set_forces(std::move(laws), now);

  ModeStore& tables = *solver.force_tables();
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Placed& placed = all[i];
    if (std::holds_alternative<ConstantPower>(*placed.term)) {
      check_band_energy(problem, placed, reports[i].band_energy, balances[placed.field], time.dt);
    }
    for (int component = 0; component < std::ssize(placed.datasets); ++component) {
      const StoredField table{placed.datasets[component], &tables,
                              reports[i].first_table + component};
      active.stored.push_back(table);
      if (!placed.is_in(checkpoint) || !std::holds_alternative<Stochastic>(*placed.term)) continue;
      for_each_block(tables.layout(), [&](const ModeBlock& block) {
        checkpoint->get(job.ranks, table.name, block);
        tables.set(table.component, block);
      });
    }
  }
  return active;
}

}  // namespace whorl
