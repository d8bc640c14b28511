#include "solver/problem/decay_rates.hpp"

#include <algorithm>
#include <cmath>

#include "solver/kernels/modes.hpp"

namespace whorl {
namespace {

/// For a sphere, Grid::largest_k2 is only a bound. This walks along the surface to find the mode.
double largest_retained_k2(const Grid& grid) {
  const Vec3<int> cut = grid.cut();
  if (grid.retains(cut)) return grid.largest_k2();
  double largest = 0;
  for (int mz = 0; mz <= cut[2]; ++mz) {
    int mx = cut[0];
    for (int my = 0; my <= cut[1]; ++my) {
      while (mx >= 0 && !grid.retains({mx, my, mz})) --mx;
      if (mx < 0) break;
      largest = std::max(largest, make_mode<double>({mx, my, mz}, grid.k_unit()).k2);
    }
  }
  return largest;
}

}  // namespace

DecayRates::DecayRates(const Problem& problem)
    : equations_(problem.equations),
      scalars_(problem.scalars),
      least_k2_(power(problem.grid.shell_width(), 2)),
      largest_k2_(largest_retained_k2(problem.grid)) {
  for (NamedScalar& named : scalars_) named.scalar.damping = damping_of(equations_);
  const auto n_fields = static_cast<int>(describe_equations(problem).fields.size());
  for (int field = 0; field < n_fields; ++field) {
    fastest_ = std::max(fastest_, fastest(field, Interval{}));
  }
}

double DecayRates::at(int field, double k2) const {
  return std::visit(
      [&]<class Set>(const Set& set) {
        constexpr int n_own = Set::fields.size();
        return field < n_own ? set.decay(k2)[field] : scalars_[field - n_own].scalar.decay(k2)[0];
      },
      equations_);
}

/// A sum of powers of k is largest at one end of the band. The samples in between are for an
/// equation set whose rate has a peak.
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
