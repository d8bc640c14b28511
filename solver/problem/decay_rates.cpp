// Evaluates the decay rates of an equation set and its scalars on the host.
#include "solver/problem/decay_rates.hpp"

#include <algorithm>
#include <cmath>

namespace whorl {
namespace {

/// Samples the magnitude of a field's exact part at modes along rays from k = 0 to the edge of the
/// retained ones.
double fastest_change(const DeckEquations& deck, int field, const Grid& grid) {
  constexpr int samples = 28;
  const Vec3<double> unit = grid.k_unit();
  double fastest = 0;
  for (const Vec3<double>& end : edge_wavevectors(grid)) {
    for (int i = 0; i <= samples; ++i) {
      Vec3<double> k = std::exp2(-i * i / 48.0) * end;
      for (int axis = 0; axis < 3; ++axis) k[axis] = std::round(k[axis] / unit[axis]) * unit[axis];
      for (const Complex<double> rate : deck.decay_at(field, k)) {
        fastest = std::max(fastest, std::hypot(rate.re, rate.im));
      }
    }
  }
  return fastest;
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
  for (int field = 0; field < n_fields; ++field) {
    fastest_ = std::max(
        fastest_, deck_ ? fastest_change(*deck_, field, problem.grid) : fastest(field, Interval{}));
  }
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
