#include "app/simulation/blow_up_monitor.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace whorl {
namespace {

/// The share of <|grad f|^2> beyond 0.8 of the cut-off, above which a field is under-resolved.
constexpr double largest_tail_share = 0.1;
/// The same with a subgrid model, whose spectrum reaches the cut-off. In a sphere of modes the
/// share is 0.26 for Kolmogorov's spectrum, and 0.67 for equal energy in every mode. In a cube
/// those are 0.45 and 0.89.
constexpr double largest_modelled_share(bool is_round) { return is_round ? 0.55 : 0.8; }

}  // namespace

BlowUpMonitor::BlowUpMonitor(Log& log, const Problem& problem, const EquationDescription& equations,
                             const Clock& clock, Solver& solver)
    : log_(log),
      clock_(clock),
      solver_(solver),
      fields_(equations.fields),
      wave_frequency_(equations.wave_frequency),
      stable_phase_(stable_phase(problem.scheme)),
      phase_per_cell_(2 * pi / problem.grid.retained().points_per_wave()),
      round_off_(problem.precision == Precision::float64 ? 1e-24 : 1e-10),
      has_own_terms_(problem.deck != nullptr),
      is_round_(problem.grid.retained().is_round()) {}

void BlowUpMonitor::start(const std::vector<double>& mean_energies,
                          const std::map<std::string, double>& carried) {
  const std::vector<double> energies = solver_.energies();
  for (std::size_t i = 0; i < energies_.size(); ++i) {
    const auto carried_or = [&](const char* name, double otherwise) {
      const auto found = carried.find(fields_[i].prefix + name);
      return found != carried.end() ? found->second : otherwise;
    };
    energies_[i] = {mean_energies[i], carried_or("expected_energy", energies[i]),
                    carried_or("peak_energy", energies[i]), carried_or("unexplained_energy", 0)};
  }
}

void BlowUpMonitor::note_edit(const std::vector<double>& mean_energies,
                              const std::vector<double>& energies) {
  energies_before_.reset();
  for (std::size_t i = 0; i < energies_.size(); ++i) {
    energies_[i].of_mean = mean_energies[i];
    energies_[i].expected = energies[i];
  }
}

void BlowUpMonitor::save(std::map<std::string, double>& carried) const {
  for (std::size_t i = 0; i < energies_.size(); ++i) {
    const std::string& prefix = fields_[i].prefix;
    carried.insert({{prefix + "expected_energy", energies_[i].expected},
                    {prefix + "peak_energy", energies_[i].peak},
                    {prefix + "unexplained_energy", energies_[i].unexplained}});
  }
}

void BlowUpMonitor::before_step(double dt, double signal_rate, double forced_cfl) {
  const double stable_cfl = stable_phase_ / phase_per_cell_;
  // Friction may balance a strong force, so a large `forced_cfl` is monitored but gives no warning.
  const bool is_too_long =
      exceeds(fields_.front().has_subgrid
                  ? "CFL number, which includes the rate of the eddy viscosity,"
              : has_own_terms_ ? "CFL number, which includes the rates of the deck's terms,"
                               : "CFL number",
              dt * signal_rate, stable_cfl) ||
      exceeds("wave frequency times the length", dt * wave_frequency_, stable_phase_) ||
      forced_cfl > stable_cfl;
  if (!is_too_long) {
    energies_before_.reset();
  } else if (!energies_before_) {
    energies_before_ = solver_.energies();
  }
}

bool BlowUpMonitor::exceeds(const char* measure, double value, double limit) {
  if (value <= limit) return false;
  if (std::exchange(has_warned_of_step_, true)) return true;
  log_.line(
      "warning: the {} of step {} is {:.3g}, and above {:.2f} only dissipation keeps the "
      "scheme stable; use a smaller time.{}",
      measure, clock_.step() + 1, value, limit, clock_.is_adaptive() ? "cfl" : "dt");
  return true;
}

/// Dissipation only lowers the energy, so a gain beyond forcing and exchange is numerical.
void BlowUpMonitor::after_step(const Step& step) {
  const std::vector<double> energies =
      energies_before_ ? solver_.energies() : std::vector<double>{};
  for (std::size_t i = 0; i < energies_.size(); ++i) {
    const Budget& budget = step.budgets[i];
    // A deck's linear terms can make a field grow, which counts as a negative dissipation.
    const double growth = std::max(-budget.dissipated, 0.0);
    const double given =
        budget.injected + budget.exchanged + budget.term_work + budget.produced + growth;
    const double before = energies_before_ ? (*energies_before_)[i] : energies_[i].expected;
    const double lost = budget.dissipated + growth + budget.subgrid + budget.remap_loss;
    const double predicted = before + given - lost;
    const double after = energies_before_ ? energies[i] : predicted;

    FieldEnergy& record = energies_[i];
    record.expected = after;
    record.peak = std::max({record.peak, before, predicted, after});
    record.unexplained = std::max(record.unexplained + after - before - given, 0.0);
    if (energies_before_) check_budget(i, after, std::ranges::max(energies));
  }
  if (energies_before_) energies_before_ = energies;
}

/// The unexplained energy is compared with the peak so far, because in a wave a field's energy
/// passes through 0. A field that is only round-off beside the strongest one is not tested.
void BlowUpMonitor::check_budget(std::size_t field, double energy, double strongest) {
  const FieldEnergy& record = energies_[field];
  const double round_off = 1e-6 * record.of_mean;
  const double too_much = (record.peak - record.of_mean) / 2 + round_off;
  if (!std::isfinite(energy)) {
    throw clock_.blow_up(Clock::When::by_now, fields_[field].name + " is no longer finite");
  }
  if (energy >= round_off_ * strongest && record.unexplained > too_much) {
    throw clock_.blow_up(Clock::When::by_now,
                         fmt::format("{} has an energy of {:.3g}, and most of it came from nowhere",
                                     fields_[field].name, energy - record.of_mean));
  }
}

void BlowUpMonitor::inspect(const std::vector<Balance>& balances) {
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    if (std::isfinite(balances[i].gradient)) continue;
    throw clock_.blow_up(Clock::When::by_now, fields_[i].name + " is no longer finite");
  }
  // Neither an initial field, nor a field that is only round-off, gets a warning.
  const double strongest = std::ranges::max(balances, {}, &Balance::gradient).gradient;
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const bool is_negligible = balances[i].gradient < round_off_ * strongest;
    if (!is_negligible && clock_.step() > 0) check_resolution(i, balances[i]);
  }
}

/// A weak seed of noise triggers the warning too, so the warning is repeated once the mean square
/// gradient has grown by a factor of a million.
void BlowUpMonitor::check_resolution(std::size_t field, const Balance& balance) {
  const double tail = balance.tail_gradient / balance.gradient;
  double& at_warning = energies_[field].gradient_at_warning;
  const bool is_modelled = fields_[field].has_subgrid;
  const double largest = is_modelled ? largest_modelled_share(is_round_) : largest_tail_share;
  if (!(tail > largest) || balance.gradient < 1e6 * at_warning) return;
  at_warning = balance.gradient;
  log_.line(
      "warning: {} is under-resolved at t = {:.6g}: {:.0f}% of its mean square gradient lies "
      "beyond 0.8 of the cut-off; {}",
      fields_[field].name, clock_.time(), 100 * tail,
      is_modelled ? "energy piles up there faster than the subgrid model removes it"
                  : "use a finer grid, or more dissipation");
}

}  // namespace whorl
