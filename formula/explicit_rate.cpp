// Bounds each entry of the Jacobian of the explicit terms, and combines the entries.
#include "formula/explicit_rate.hpp"

#include <algorithm>

#include "formula/derivative.hpp"

namespace whorl::formula {
namespace {

/// At the usual CFL number, these hold an oscillation or a growth to about 0.2 radians or e-folds
/// in a step, where other rates get about 1.
constexpr double oscillation_weight = 5, growth_weight = 4;

Symbol larger(const Symbol& a, const Symbol& b) {
  if (a.is_zero() || a == b) return b;
  return b.is_zero() ? a : of_reals(Op::max, a, b);
}

class Jacobian {
 public:
  Jacobian(const System& system, const ModeSymbols& mode, const WavevectorRange& range,
           bool rewrites)
      : system_(system), mode_(mode), range_(range), rewrites_(rewrites) {}

  void add(int row, const Term& term) {
    if (const auto column = component_of(graph_, term.atom)) {
      add_entry({row, *column}, term.factor, mode_(term.coefficient));
    }
    if (!is_product(graph_, term.atom)) return;
    for (const auto& [operand, derivative] : derivatives_of(graph_, operands_, term.atom)) {
      if (is_advected(operand, term)) continue;
      for (const Term& inner : terms_of(graph_, operand, rewrites_)) {
        const std::optional<int> column = component_of(graph_, inner.atom);
        if (!column) continue;
        add_entry({row, *column}, term.factor * inner.factor,
                  mode_(term.coefficient) * mode_(inner.coefficient) * derivative);
      }
    }
  }

  Symbol fastest() const {
    Symbol fastest;
    for (const Equation& f : system_.equations) {
      Symbol rate = between(f, f);
      for (const Equation& g : system_.equations) {
        if (&g != &f) rate += of_reals(Op::sqrt, between(f, g) * between(g, f));
      }
      fastest = larger(fastest, rate);
    }
    return fastest;
  }

 private:
  /// The component whose rate it is, and the one that it depends on.
  using Entry = std::pair<int, int>;

  /// Whether a term is a component of the velocity times `operand`, with one derivative in all.
  bool is_advected(Node operand, const Term& term) const {
    const Expression product = graph_[term.atom];
    const auto [a, b, c] = product.operands;
    if (product.op != Op::multiply || (a != operand && b != operand) ||
        term.coefficient != Graph::one) {
      return false;
    }
    const int other = component_of(graph_, a == operand ? b : a).value_or(-1);
    const auto is_its_velocity = [&](const Equation& field) {
      return field.is_velocity() && other >= field.first_component &&
             other < field.first_component + 3;
    };
    const auto is_of_first_order = [&](const Term& inner) {
      const auto [re, im] = (term.factor * inner.factor).parts(graph_);
      const Symbol slope =
          largest(term.factor * inner.factor, range_.highest) / highest_wavenumber();
      const double size = graph_.number_of(slope.parts(graph_)[0]).value_or(0);
      return re == Graph::zero && im != Graph::zero && size > 0 && size < 2.001;
    };
    return std::ranges::any_of(system_.equations, is_its_velocity) &&
           std::ranges::all_of(terms_of(graph_, operand, rewrites_), is_of_first_order);
  }

  double highest_wavenumber() const {
    double highest = 0;
    for (const Vec3<double>& k : range_.highest) highest = std::max({highest, k[0], k[1], k[2]});
    return highest;
  }

  Symbol largest(const Symbol& factor, const std::vector<Vec3<double>>& wavevectors) const {
    Symbol size;
    for (const Vec3<double>& k : wavevectors) {
      size = larger(size, abs(mode_.at(factor, {k[0], k[1], k[2]}, dot(k, k))));
    }
    return size;
  }

  /// Adds `factor`, a function of k, times `at_point`. A derivative is not finite at a cusp.
  void add_entry(Entry entry, const Symbol& factor, const Symbol& at_point) {
    const Symbol value = graph_.is_uniform(at_point.parts(graph_)[0]) ||
                                 operands_.is_band_limited(at_point.parts(graph_)[0])
                             ? at_point
                             : of_reals(Op::finite_or_zero, at_point);
    const bool is_diagonal = entry.first == entry.second;
    if (is_diagonal && !graph_.depends(factor.parts(graph_)[0], on_wavevector) &&
        factor == real(factor)) {
      growth_[entry.first] += factor * value;
      return;
    }
    const Symbol at_large_scales =
        (is_diagonal ? 1 : oscillation_weight) * largest(factor, range_.lowest);
    bounds_[entry] += larger(largest(factor, range_.highest), at_large_scales) * abs(value);
  }

  Symbol between(const Equation& f, const Equation& g) const {
    Symbol fastest;
    for (int row = f.first_component; row < f.first_component + f.size(); ++row) {
      Symbol sum;
      if (&f == &g && growth_.contains(row)) {
        sum = larger(-growth_.at(row), growth_weight * growth_.at(row));
      }
      for (int column = g.first_component; column < g.first_component + g.size(); ++column) {
        if (bounds_.contains({row, column})) sum += bounds_.at({row, column});
      }
      fastest = larger(fastest, sum);
    }
    return fastest;
  }

  const System& system_;
  const ModeSymbols& mode_;
  Graph& graph_ = mode_.graph();
  const WavevectorRange& range_;
  bool rewrites_;
  Operands operands_{graph_};

  std::map<Entry, Symbol> bounds_;
  std::map<int, Symbol>
      growth_;  ///< the diagonal entries that do not depend on k, with their signs
};

}  // namespace

Node fastest_explicit_rate(const System& system, const ModeSymbols& mode,
                           const std::vector<Terms>& terms, const WavevectorRange& range,
                           bool rewrites) {
  Jacobian jacobian(system, mode, range, rewrites);
  for (int row = 0; row < std::ssize(terms); ++row) {
    for (const Term& term : terms[row]) jacobian.add(row, term);
  }
  return jacobian.fastest().parts(mode.graph())[0];
}

}  // namespace whorl::formula
