#include "tests/support/direct_step.hpp"

#include <numbers>
#include <numeric>
#include <vector>

#include "solver/problem/phase_shifts.hpp"
#include "tests/support/direct_terms.hpp"

namespace whorl {
namespace {

/// The rows of a Butcher tableau after the first, and then its weights.
std::vector<std::vector<double>> tableau(Scheme scheme) {
  if (scheme != Scheme::rk3) {
    return {{0.5}, {0, 0.5}, {0, 0, 1}, {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}};
  }
  return {{1.0 / 3}, {-3.0 / 16, 15.0 / 16}, {1.0 / 6, 3.0 / 10, 8.0 / 15}};
}

struct Diffusion {
  double plain, hyper;
};

/// Field by field.
std::vector<Diffusion> diffusion_of(const Problem& problem, const Damping& damping) {
  const auto or_shared = [&](double hyper) { return hyper < 0 ? damping.hyperviscosity : hyper; };
  std::vector<Diffusion> all{{damping.viscosity, damping.hyperviscosity}};
  if (const auto* mhd = part_of<Mhd>(problem)) {
    all.push_back({mhd->resistivity, or_shared(mhd->hyperresistivity)});
  }
  if (const auto* buoyant = part_of<Boussinesq>(problem)) {
    all.push_back({buoyant->diffusivity, or_shared(damping.hyperdiffusivity)});
  }
  for (const NamedScalar& named : problem.scalars) {
    all.push_back({named.scalar.diffusivity, or_shared(damping.hyperdiffusivity)});
  }
  return all;
}

/// Cox and Matthews's coefficients at -z, over dt. Their closed forms cancel near 0, so each is the
/// mean over a circle about that point (Kassam and Trefethen 2005).
struct EtdCoefficients {
  long double q = 0, f1 = 0, f2 = 0, f3 = 0;

  explicit EtdCoefficients(long double z) {
    constexpr int points = 16;  // on the upper half, since the lower half is its conjugate
    const long double radius = z < 1 ? 2 : 0.5;
    for (int i = 0; i < points; ++i) {
      const auto x = std::polar(radius, std::numbers::pi_v<long double> * (i + 0.5L) / points) - z;
      const auto h = std::exp(x / 2.0L);
      const auto e = h * h;
      q += std::real((h - 1.0L) / x) / points;
      f1 += std::real((-4.0L - x + e * (4.0L - 3.0L * x + x * x)) / (x * x * x)) / points;
      f2 += std::real((2.0L + x + e * (x - 2.0L)) / (x * x * x)) / points;
      f3 += std::real((-4.0L - 3.0L * x - x * x + e * (4.0L - x)) / (x * x * x)) / points;
    }
  }
};

FieldSet slope_of_stage(const Problem& problem, const FieldSet& input, const StageShifts& shifts,
                        std::size_t stage) {
  FieldSet slope = direct_terms(problem, input);
  if (shifts.empty()) return slope;
  const FieldSet aliased = aliased_terms(problem, input, shifts.at(stage));
  for (std::size_t f = 0; f < slope.size(); ++f) slope[f] = added(slope[f], 1, aliased[f]);
  return slope;
}

FieldSet direct_etdrk4_step(const Problem& problem, const FieldSet& u, double dt,
                            const StageShifts& shifts) {
  struct Term {
    double factor;
    long double EtdCoefficients::* coefficient;
    const FieldSet& slope;
  };
  const auto combine = [&](FieldSet sum, double time, std::initializer_list<Term> terms) {
    for (std::size_t f = 0; f < sum.size(); ++f) {
      sum[f] = decayed(problem, sum[f], time, f);
      for (const Term& term : terms) {
        Spectrum weighted = term.slope[f];
        for (auto& [m, amplitude] : weighted) {
          const EtdCoefficients all(decay_rate(problem, m, f) * dt);
          for (auto& component : amplitude) component *= static_cast<double>(all.*term.coefficient);
        }
        sum[f] = added(sum[f], term.factor * dt, weighted);
      }
    }
    return sum;
  };
  using C = EtdCoefficients;
  const FieldSet n_u = slope_of_stage(problem, u, shifts, 0);
  const FieldSet a = combine(u, dt / 2, {{1, &C::q, n_u}});
  const FieldSet n_a = slope_of_stage(problem, a, shifts, 1);
  const FieldSet n_b = slope_of_stage(problem, combine(u, dt / 2, {{1, &C::q, n_a}}), shifts, 2);
  const FieldSet n_c =
      slope_of_stage(problem, combine(a, dt / 2, {{2, &C::q, n_b}, {-1, &C::q, n_u}}), shifts, 3);
  return combine(u, dt, {{1, &C::f1, n_u}, {2, &C::f2, n_a}, {2, &C::f2, n_b}, {1, &C::f3, n_c}});
}

}  // namespace

double decay_rate(const Problem& problem, ModeNumbers m, std::size_t field) {
  if (m == ModeNumbers{}) return 0;
  const Damping& damping = part_of<NavierStokes>(problem)->damping;
  const auto [plain, hyper] = diffusion_of(problem, damping).at(field);
  const double k = wavenumber(problem.grid, m);
  return plain * k * k + hyper * std::pow(k, 2 * damping.hyperviscosity_order) +
         (field == 0 ? damping.drag * std::pow(k, -2 * damping.drag_order) : 0);
}

Spectrum decayed(const Problem& problem, Spectrum u, double time, std::size_t field) {
  for (auto& [m, amplitude] : u) {
    const double factor = std::exp(-decay_rate(problem, m, field) * time);
    for (auto& component : amplitude) component *= factor;
  }
  return u;
}

StageShifts shifts_of_step(Index step) {
  StageShifts shifts;
  for (int stage = 0; stage < 4; ++stage) shifts.push_back(shift_of_stage(step, stage));
  return shifts;
}

FieldSet direct_step(const Problem& problem, const FieldSet& fields, double dt,
                     const StageShifts& shifts) {
  if (problem.scheme == Scheme::etdrk4) return direct_etdrk4_step(problem, fields, dt, shifts);
  const auto rows = tableau(problem.scheme);
  std::vector<FieldSet> slopes;
  std::vector<double> times{0};
  FieldSet stage = fields;
  for (const std::vector<double>& row : rows) {
    slopes.push_back(slope_of_stage(problem, stage, shifts, slopes.size()));
    const double time = &row == &rows.back() ? dt : dt * std::reduce(row.begin(), row.end());
    for (std::size_t f = 0; f < fields.size(); ++f) {
      stage[f] = decayed(problem, fields[f], time, f);
      for (std::size_t j = 0; j < row.size(); ++j) {
        stage[f] = added(stage[f], dt * row[j], decayed(problem, slopes[j][f], time - times[j], f));
      }
    }
    times.push_back(time);
  }
  return stage;
}

Spectrum direct_step(const Problem& problem, const Spectrum& u, double dt) {
  return direct_step(problem, FieldSet{u}, dt).front();
}

}  // namespace whorl
