// Bounds each entry of the Jacobian of the explicit terms, and combines the entries.
#include "formula/explicit_rate.hpp"

#include <algorithm>
#include <utility>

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

/// The component whose rate it is, and the one that it depends on.
using Entry = std::pair<int, int>;
using Couplings = std::map<Entry, Symbol>;

/// Returns the largest geometric mean of the couplings around a cycle of three or more fields. It
/// leaves out the longest cycles if they are very many.
Symbol fastest_cycle(const Couplings& couplings, Index n_fields) {
  constexpr std::size_t most_products = 20'000;
  Symbol fastest;
  Couplings paths = couplings;
  for (std::size_t length = 2, products = 0; std::cmp_less_equal(length, n_fields); ++length) {
    Couplings longer;
    for (const auto& [path, rate] : paths) {
      for (auto next = couplings.lower_bound({path.second, 0});
           next != couplings.end() && next->first.first == path.second; ++next) {
        if (++products > most_products) return fastest;
        Symbol& strongest = longer[{path.first, next->first.second}];
        strongest = larger(strongest, rate * next->second);
      }
    }
    Symbol closed;
    std::erase_if(longer, [&](const auto& path) {
      if (path.first.first == path.first.second) closed = larger(closed, path.second);
      return path.first.first == path.first.second;
    });
    if (length > 2 && !closed.is_zero()) {
      const Symbol root = of_reals(Op::power, closed, 1 / static_cast<double>(length));
      fastest = larger(fastest, of_reals(Op::finite_or_zero, root));
    }
    paths = longer;
  }
  return fastest;
}

class Jacobian {
 public:
  Jacobian(const System& system, const ModeSymbols& mode, const WavevectorRange& range,
           bool rewrites)
      : system_(system), mode_(mode), range_(range), rewrites_(rewrites) {}

  void add(int row, const Term& term) { add(term, {row}); }

  Symbol fastest() const {
    Couplings couplings;
    for (const Equation& f : system_.equations) {
      for (const Equation& g : system_.equations) {
        const Symbol rate = &f != &g ? between(f, g) : 0;
        if (!rate.is_zero()) couplings[{f.first_component, g.first_component}] = rate;
      }
    }
    Symbol fastest;
    for (const Equation& f : system_.equations) {
      Symbol rate = between(f, f);
      for (const Equation& g : system_.equations) {
        if (&g != &f) rate += of_reals(Op::sqrt, between(f, g) * between(g, f));
      }
      fastest = larger(fastest, rate);
    }
    return larger(fastest, fastest_cycle(couplings, std::ssize(system_.equations)));
  }

 private:
  /// How a term that is being differentiated reaches the rate of the component `row`. It may be
  /// inside other terms, by way of spectral operators or means.
  struct Chain {
    int row;
    Symbol factor = 1;    ///< a function of the wavevector
    Symbol at_point = 1;  ///< a function of the fields
    int depth = 0;        ///< the number of operators and means
    bool has_mean = false;
  };

  /// A nested operator or a mean is treated as if it acted at each point, which gives a bound.
  void add(const Term& term, Chain chain) {
    constexpr int deepest = 4;
    constexpr int most_nested_terms = 20'000;
    const bool is_nested = chain.depth > 1 || chain.has_mean;
    if (chain.depth > deepest || (is_nested && ++nested_terms_ > most_nested_terms)) return;

    chain.factor = chain.factor * term.factor;
    for (const auto& [mean, derivative] : derivatives_of(graph_, operands_, term.coefficient)) {
      add_mean(mean, chain, derivative * mode_(term.atom));
    }
    chain.at_point = chain.at_point * mode_(term.coefficient);
    if (const auto column = component_of(graph_, term.atom)) add_entry(chain, *column);
    if (!is_product(graph_, term.atom)) return;

    for (const auto& [operand, derivative] : derivatives_of(graph_, operands_, term.atom)) {
      add_mean(operand, chain, derivative);
      if (!operands_.is_band_limited(operand) || (chain.depth == 0 && is_advected(operand, term))) {
        continue;
      }
      for (const Term& inner : terms_of(graph_, operand, rewrites_)) {
        add(inner, {chain.row, chain.factor, chain.at_point * derivative, chain.depth + 1,
                    chain.has_mean});
      }
    }
  }

  /// Does nothing unless `node` is a mean, which keeps only k = 0 of the terms inside it.
  void add_mean(Node node, const Chain& chain, const Symbol& derivative) {
    if (graph_[node].op != Op::mean) return;
    const Symbol outer =
        larger(largest(chain.factor, range_.highest), largest(chain.factor, range_.lowest));
    for (Term inner : terms_of(graph_, graph_[node].operands[0], rewrites_)) {
      inner.factor = mode_.at(inner.factor, {0, 0, 0}, 0);
      if (inner.factor.is_zero()) continue;
      add(inner, {chain.row, outer, chain.at_point * derivative, chain.depth + 1, true});
    }
  }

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

  /// A derivative is not finite at a cusp.
  void add_entry(const Chain& chain, int column) {
    const Entry entry{chain.row, column};
    const Symbol& factor = chain.factor;
    const Symbol& at_point = chain.at_point;
    const Symbol value = graph_.is_uniform(at_point.parts(graph_)[0]) ||
                                 operands_.is_band_limited(at_point.parts(graph_)[0])
                             ? at_point
                             : of_reals(Op::finite_or_zero, at_point);
    const bool is_diagonal = entry.first == entry.second;
    if (is_diagonal && !chain.has_mean && !graph_.depends(factor.parts(graph_)[0], on_wavevector) &&
        factor == real(factor)) {
      growth_[entry.first] += factor * value;
      return;
    }
    const Symbol at_large_scales =
        (is_diagonal && !chain.has_mean ? 1 : oscillation_weight) * largest(factor, range_.lowest);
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
  /// The diagonal entries that do not depend on k, with their signs.
  std::map<int, Symbol> growth_;
  int nested_terms_ = 0;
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
