// This file adds a random field. It has random phases, and exactly the energy E(k) dk in each shell
// (s - 1/2) dk <= |k| < (s + 1/2) dk, shared equally among the modes of the shell that lie in the
// band.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "app/fields/terms.hpp"
#include "core/error.hpp"
#include "io/table/spectrum_table.hpp"

namespace whorl {
namespace {

using Spectrum = std::function<double(double k)>;

bool has_table(const RandomField& term) { return term.spectrum && term.spectrum->is_file; }

SpectrumTable table_of(const Communicator& ranks, const RandomField& term) {
  std::optional<SpectrumTable> table;
  ranks.together([&] { table.emplace(term.spectrum->text); });
  return *table;
}

Spectrum spectrum_of(const Communicator& ranks, const RandomField& term) {
  if (term.peak) {
    return [peak = *term.peak](double k) {
      return power(k / peak, 4) * std::exp(-2 * power(k / peak, 2));
    };
  }
  if (!has_table(term)) return term.spectrum->as_function();
  return table_of(ranks, term);
}

/// The wavenumbers that lie both on the grid and in the band.
Interval filled_range(const Grid& grid, const RandomField& term) {
  const Interval band = term.band.value_or(Interval{});
  return {std::max(band.lo, grid.shell_width()), std::min(band.hi, std::sqrt(grid.largest_k2()))};
}

std::string describe_range(const Grid& grid, const RandomField& term) {
  const Interval filled = filled_range(grid, term);
  return fmt::format("{} from k = {:.4g} to {:.4g}",
                     term.band ? "its band on this grid runs" : "this grid runs", filled.lo,
                     filled.hi);
}

/// A table in other units than the box covers only one end of the grid's wavenumbers.
void note_small_overlap(Log& log, const Target& target, const RandomField& term) {
  constexpr double least_share = 1.0 / 3;  // of the shorter range, on a logarithmic axis
  const auto [first, last] = table_of(target.ranks, term).range();
  const Interval filled = filled_range(target.grid, term);
  const double overlap = std::log(std::min(last, filled.hi) / std::max(first, filled.lo));
  const double shorter = std::log(std::min(last / first, filled.hi / filled.lo));
  if (shorter <= 0 || overlap >= least_share * shorter) return;
  log.line(
      "note: the spectrum of {} hardly overlaps the grid's wavenumbers: {} runs from k = {:.4g} to "
      "{:.4g}, and {}. E(k) is zero outside the table. Check that k and grid.length are in the "
      "same "
      "units",
      target.name, term.spectrum->text, first, last, describe_range(target.grid, term));
}

/// Whether the retained modes fill a ball, so that even the last shells favour no direction.
bool retains_a_ball(const Grid& grid) {
  const Vec3<double> inverse_spacing = grid.inverse_spacing();
  const double finest = std::ranges::max(inverse_spacing);
  return grid.retained().is_round() && std::ranges::all_of(inverse_spacing, [&](double value) {
           return value == 0 || value > 0.99 * finest;
         });
}

/// Shells past kmax have modes in some directions only, yet each gets all of its energy.
void note_anisotropy(Log& log, const Target& target, const RandomField& term) {
  constexpr double most_share = 0.1;
  if (retains_a_ball(target.grid)) return;
  const Spectrum spectrum = spectrum_of(target.ranks, term);
  const Shells shells{target.grid.shell_width()};
  const double k_max = target.grid.k_max();
  const Interval filled = filled_range(target.grid, term);
  double gradient = 0;
  double beyond = 0;
  for (int shell = shells.of(filled.lo); shell <= shells.of(filled.hi); ++shell) {
    const double k = shell * shells.width;
    const double part = k * k * spectrum(k);
    gradient += part;
    if (shell > shells.of(k_max)) beyond += part;
  }
  if (!(beyond > most_share * gradient)) return;
  log.line(
      "note: {0} is anisotropic: {1:.0f}% of its mean square gradient lies past kmax = {2:.6g}, "
      "where the grid has modes only towards its corners or finer axes; for an isotropic field, "
      "set band = [0, {2:.6g}]",
      target.name, 100 * beyond / gradient, k_max);
}

/// The energy in each shell of the given width, which holds `counts` wavevectors.
std::vector<double> shell_energies(const std::string& name, const Spectrum& spectrum, double width,
                                   const std::vector<double>& counts) {
  std::vector<double> energies(counts.size());
  for (std::size_t shell = 1; shell < energies.size(); ++shell) {
    const double k = static_cast<double>(shell) * width;
    energies[shell] = counts[shell] > 0 ? spectrum(k) * width : 0;
    if (energies[shell] >= 0 && std::isfinite(energies[shell])) continue;
    throw BadInput("{}: the spectrum is {} at k = {:g}", name, spectrum(k), k);
  }
  return energies;
}

}  // namespace

Truncated add_term(const Target& target, const RandomField& term) {
  constexpr double most_shells = 1e7;
  const double width = target.grid.shell_width();
  const double n_shells = std::sqrt(target.grid.largest_k2()) / width + 2;
  if (n_shells > most_shells) {
    throw BadInput("{}: the box is too long and thin for a random field", target.name);
  }
  const Spectrum spectrum = spectrum_of(target.ranks, term);

  double energy = 0;
  const auto moduli = [&](const std::vector<double>& counts) {
    std::vector<double> values = shell_energies(target.name, spectrum, width, counts);
    const double total = std::accumulate(values.begin(), values.end(), 0.0);
    if (total == 0) {
      throw BadInput("{}: the spectrum has no energy at any wavenumber: {}", target.name,
                     describe_range(target.grid, term));
    }
    energy = term.energy.value_or(total);
    for (std::size_t shell = 0; shell < values.size(); ++shell) {
      if (values[shell] == 0) continue;
      values[shell] = std::sqrt(2 * values[shell] / total * energy / counts[shell]);
    }
    return values;
  };
  target.solver.add_random(
      target.first_component,
      {term.polarisation, hash_of(term.seed, hash_of_text(target.name)), Shells{width},
       static_cast<int>(n_shells), moduli, term.band.value_or(Interval{})});
  return {energy, energy};
}

void log_remarks(Log& log, const Target& target, const RandomField& term) {
  if (term.energy == 0) return;
  if (has_table(term)) note_small_overlap(log, target, term);
  note_anisotropy(log, target, term);
}

}  // namespace whorl
