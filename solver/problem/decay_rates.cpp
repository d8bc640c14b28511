// Evaluates the decay rates of an equation set and its scalars on the host.
#include "solver/problem/decay_rates.hpp"

#include <algorithm>
#include <cmath>

namespace whorl {
namespace {

/// Returns some modes along rays from k = 0 to the edge of the retained ones.
std::vector<Vec3<double>> modes_on_rays(const Grid& grid) {
  constexpr int samples = 28;
  const Vec3<double> unit = grid.k_unit();
  std::vector<Vec3<double>> modes;
  for (const Vec3<double>& end : edge_wavevectors(grid)) {
    for (int i = 0; i <= samples; ++i) {
      Vec3<double> k = std::exp2(-i * i / 48.0) * end;
      for (int axis = 0; axis < 3; ++axis) k[axis] = std::round(k[axis] / unit[axis]) * unit[axis];
      modes.push_back(k);
    }
  }
  return modes;
}

}  // namespace

DecayRates::DecayRates(const Problem& problem)
    : equations_(problem.equations),
      scalars_(problem.scalars),
      deck_(problem.deck),
      edge_(edge_wavevectors(problem.grid)),
      least_k2_(power(problem.grid.shell_width(), 2)),
      largest_k2_(problem.grid.is_sheared()
                      ? problem.grid.largest_k2()
                      : problem.grid.retained().largest_k2(problem.grid.k_unit())) {
  for (NamedScalar& named : scalars_) named.scalar.damping = damping_of(equations_);
  const auto n_fields = static_cast<int>(describe_equations(problem).fields.size());
  const std::vector<Vec3<double>> modes = modes_on_rays(problem.grid);
  for (int field = 0; field < n_fields; ++field) {
    if (!deck_) fastest_ = std::max(fastest_, fastest(field, Interval{}));
    for (const Vec3<double>& k : modes) {
      if (problem.grid.is_sheared()) {
        longest_sheared_step_ =
            std::min(longest_sheared_step_, sheared_step(field, k, problem.grid.shear));
      }
      if (!deck_) continue;
      for (const Complex<double> rate : deck_->decay_at(field, k)) {
        fastest_ = std::max(fastest_, std::hypot(rate.re, rate.im));
      }
    }
  }
}

Array<Complex<double>, 2> DecayRates::complex_rates(int field, Vec3<double> k) const {
  if (deck_) return deck_->decay_at(field, k);
  return {Complex<double>{at(field, k), 0}, {}};
}

/// etdrk4 holds a rate steady through a step, and treats its change explicitly. So a decay rate may
/// change only by a share of itself, or of 1 / dt. An oscillation that changes must be resolved.
double DecayRates::sheared_step(int field, Vec3<double> k, double shear) const {
  constexpr double most_change = 0.25, strain = 1e-6;
  const auto now = complex_rates(field, k);
  const auto later = complex_rates(field, {k[0], k[1], k[2] - strain * k[0]});
  double longest = std::numeric_limits<double>::infinity();
  for (int i = 0; i < std::ssize(now); ++i) {
    const Complex<double> change = shear / strain * (later[i] - now[i]);
    if (const double drift = std::abs(change.re) / most_change; drift > 0) {
      longest = std::min(longest, std::max(std::abs(now[i].re) / drift, 1 / std::sqrt(drift)));
    }
    if (change.im != 0 && now[i].im != 0) longest = std::min(longest, 1 / std::abs(now[i].im));
  }
  return longest;
}

double DecayRates::at(int field, Vec3<double> k) const {
  if (!deck_) return at(field, dot(k, k));
  const Array<Complex<double>, 2> rates = deck_->decay_at(field, k);
  return std::max({rates[0].re, rates[1].re, 0.0});
}

double DecayRates::at(int field, double k2) const {
  if (deck_) {
    double fastest = 0;
    for (const Vec3<double>& k : edge_) {
      fastest = std::max(fastest, at(field, std::sqrt(k2 / dot(k, k)) * k));
    }
    return fastest;
  }
  return std::visit(
      [&]<class Set>(const Set& set) {
        constexpr int n_own = Set::fields.size();
        return field < n_own ? set.decay(k2)[field] : scalars_[field - n_own].scalar.decay(k2)[0];
      },
      equations_);
}

/// A rate that is a sum of powers of k is largest at one end of the band. The band's interior is
/// sampled too, in case an equation set's rate has a peak there.
double DecayRates::fastest(int field, Interval band) const {
  constexpr int intervals = 64;
  const double low = std::max(band.lo * band.lo, least_k2_);
  const double high = std::min(band.hi * band.hi, largest_k2_);
  if (high == 0) return 0;
  double fastest = at(field, high);
  for (int i = 0; i < intervals; ++i) {
    fastest = std::max(fastest, at(field, low * std::pow(high / low, 1.0 * i / intervals)));
  }
  return fastest;
}

}  // namespace whorl
