// Random phases, with exactly the energy E(k) dk in each shell (s - 1/2) dk <= |k| < (s + 1/2) dk,
// shared equally among its modes.
#include <cmath>
#include <numeric>

#include "app/initial/terms.hpp"
#include "core/error.hpp"
#include "io/formula.hpp"
#include "io/spectrum_table.hpp"
#include "solver/kernels/modes.hpp"

namespace whorl {
namespace {

using Spectrum = std::function<double(double k)>;

Spectrum spectrum_of(const Communicator& ranks, const RandomField& term) {
  if (term.peak) {
    return [peak = *term.peak](double k) {
      return power(k / peak, 4) * std::exp(-2 * power(k / peak, 2));
    };
  }
  if (!term.spectrum->is_file) {
    return [formula = Formula(term.spectrum->text, {"k"})](double k) mutable {
      return formula({&k, 1});
    };
  }
  Spectrum table;
  ranks.together([&] { table = SpectrumTable(term.spectrum->text); });
  return table;
}

class ShellCensus {
 public:
  ShellCensus(const Target& target, const Polarisation& polarisation)
      : grid_(target.grid), polarisation_(polarisation), width_(grid_.shell_width()) {
    constexpr double most = 1e7;
    const double count = std::sqrt(grid_.largest_k2()) / width_ + 2;
    if (count > most) {
      throw BadInput("{}: the box is too long and thin for a random field", target.name);
    }
    modes_.resize(static_cast<std::size_t>(count));

    const Layout& layout = target.solver.state().layout();
    for (int plane = 0; plane < layout.mz.size(); ++plane) {
      for (int row = 0; row < layout.my.size(); ++row) {
        Vec3<int> m{layout.mx.first, layout.my.mode(row), layout.mz.mode(plane)};
        for (const int end = std::min(layout.mx.end(), grid_.retained_in_row(m[1], m[2]));
             m[0] < end; ++m[0]) {
          modes_[shell_of(mode_of(m))] += m[0] > 0 ? 2 : 1;
        }
      }
    }
    target.ranks.sum(modes_);
    modes_[0] = 0;
  }

  Mode<double> mode_of(Vec3<int> m) const { return make_mode<double>(m, k_unit_); }

  /// 0 for the mean, and for a mode that the polarisation rules out.
  std::size_t shell_of(const Mode<double>& mode) const {
    return polarisation_.freedom(mode) > 0 ? Shells{width_}.of(std::sqrt(mode.k2)) : 0;
  }

  /// The modulus of the modes of each shell.
  std::vector<double> amplitudes(const std::string& name, const Spectrum& spectrum,
                                 std::optional<double> energy) const {
    std::vector<double> values(modes_.size());
    for (std::size_t shell = 0; shell < values.size(); ++shell) {
      const double k = static_cast<double>(shell) * width_;
      values[shell] = modes_[shell] > 0 ? spectrum(k) * width_ : 0;
      if (values[shell] >= 0 && std::isfinite(values[shell])) continue;
      throw BadInput("{}: the spectrum is {} at k = {:g}", name, spectrum(k), k);
    }
    const double total = std::accumulate(values.begin(), values.end(), 0.0);
    if (total == 0) {
      throw BadInput("{}: the spectrum has no energy at any wavenumber of this grid", name);
    }

    for (std::size_t shell = 0; shell < values.size(); ++shell) {
      if (values[shell] > 0) {
        values[shell] =
            std::sqrt(2 * values[shell] / total * energy.value_or(total) / modes_[shell]);
      }
    }
    return values;
  }

 private:
  const Grid& grid_;
  Polarisation polarisation_;
  Vec3<double> k_unit_ = grid_.k_unit();
  double width_;
  std::vector<double> modes_;
};

}  // namespace

Truncated add_term(const Target& target, const RandomField& term) {
  const ShellCensus shells(target, term.polarisation);
  const std::vector<double> amplitudes =
      shells.amplitudes(target.name, spectrum_of(target.ranks, term), term.energy);
  const Hash key = hash_of(term.seed, hash_of_text(target.name));

  double energy = 0;
  target.edit([&](Vec3<int> m, Vec3Hat<double>& value) {
    if (!target.grid.retains(m)) return;
    const Mode<double> mode = shells.mode_of(m);
    const double amplitude = amplitudes[shells.shell_of(mode)];
    if (amplitude == 0) return;
    value = value + amplitude * term.polarisation.unit(mode, gaussian_mode(key, m));
    energy += amplitude * amplitude * (m[0] > 0 ? 1 : 0.5);
  });
  energy = target.ranks.sum(energy);
  return {energy, energy};
}

}  // namespace whorl
