// Assigns each product to a sweep, and reduces the products and the inputs of each sweep to a
// basis.
#include "formula/sweeps.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "formula/degree.hpp"
#include "formula/identities.hpp"

namespace whorl::formula {
namespace {

/// Uniform coefficients can be applied in real space or in Fourier space. In real space, a x + b y
/// is one product. In Fourier space, a x and b x share one. For inputs it is the other way round.
struct Choices {
  bool products_have_coefficients, inputs_have_coefficients;
};
constexpr std::array<Choices, 4> all_choices{
    {{true, false}, {true, true}, {false, false}, {false, true}}};

/// A sum of terms, and as much of its modes as the sweeps so far have given.
struct Sum {
  Terms terms;
  Symbol modes{};
  int sweep = 0;  ///< the last sweep that it needs, counted from 1
};

class Planner {
 public:
  Planner(const System& system, const ModeSymbols& mode, bool rewrites, Choices choices)
      : system_(system), mode_(mode), rewrites_(rewrites), choices_(choices) {}

  std::optional<Sweeps> plan(const std::vector<Wanted>& wanted, Node at_points) {
    int earlier = sweeps_before(std::vector{at_points}, 0);
    std::vector<Sum> sums;
    std::vector<Symbol> weights;
    for (const Wanted& quantity : wanted) {
      for (const Terms& terms : quantity.components) {
        for (const Term& term : terms) earlier = std::max(earlier, sweeps_before(term, 0));
        sums.push_back({terms, linear_modes(terms, state_)});
      }
      const std::vector<Symbol> more =
          arbitrary(weights.size(), quantity.components.size(), quantity.is_projected);
      weights.insert(weights.end(), more.begin(), more.end());
    }

    for (int sweep = 1; sweep <= earlier; ++sweep) {
      if (!add_earlier_sweep(sweep)) return std::nullopt;
    }
    std::vector<Sum*> all;
    all.reserve(sums.size());
    for (Sum& sum : sums) all.push_back(&sum);
    if (!add_sweep(all, weights, std::nullopt, at_points)) return std::nullopt;

    auto sum = sums.begin();
    for (const Wanted& quantity : wanted) {
      std::vector<Symbol>& result = sweeps_.results.emplace_back();
      while (result.size() < quantity.components.size()) {
        result.push_back(with_means((sum++)->modes));
      }
    }
    return sweeps_;
  }

  std::optional<Sweeps> plan_measurement(const std::vector<Node>& at_points,
                                         std::vector<Node> in_modes) {
    for (Node& node : in_modes) node = graph_.apply(Op::filter, node, Graph::one);
    const int earlier = std::max(sweeps_before(at_points, 0), sweeps_before(in_modes, 0));
    for (int sweep = 1; sweep <= earlier; ++sweep) {
      if (!add_earlier_sweep(sweep)) return std::nullopt;
    }
    Sweep last{known_means(), {}, at_points, sweeps_.n_stored};
    if (!choose_inputs(last)) return std::nullopt;
    sweeps_.all.push_back(last);
    sweeps_.ends_in_real_space = true;

    std::vector<Symbol>& modes = sweeps_.results.emplace_back();
    for (const Node node : in_modes) modes.push_back(with_means(sum_of(node).modes));
    return sweeps_;
  }

 private:
  // The order of the sweeps.

  /// The number of sweeps after which all operands of some expressions are known.
  int sweeps_before(const std::vector<Node>& roots, int depth) {
    int needed = 0;
    for (const Node operand : operands_.of(roots)) {
      needed = std::max(needed, sum_of(operand, depth).sweep);
    }
    return needed;
  }
  int sweeps_before(const Term& term, int depth) {
    const auto [re, im] = term.factor.parts(graph_);
    const Node product = is_product(graph_, term.atom) ? term.atom : Graph::zero;
    return sweeps_before(std::vector{term.coefficient, re, im, product}, depth);
  }
  int sweep_of(const Term& term, int depth = 0) {
    return sweeps_before(term, depth) + (is_product(graph_, term.atom) ? 1 : 0);
  }

  /// The sum that a band-limited operand is, or that a mean is taken of.
  const Sum& sum_of(Node operand, int depth = 0) {
    if (operand_sums_.contains(operand)) return operand_sums_.at(operand);
    const Expression expression = graph_[operand];
    Sum sum{
        terms_of(graph_, expression.op == Op::mean ? expression.operands[0] : operand, rewrites_)};
    for (const Term& term : sum.terms) {
      if (depth < 2 * most_sweeps) sum.sweep = std::max(sum.sweep, sweep_of(term, depth + 1));
    }
    if (sum.sweep >= most_sweeps || depth >= 2 * most_sweeps) {
      throw BadInput(
          "spectral operators, means and products are nested so deeply that they would take "
          "more than {} sweeps through real space",
          most_sweeps);
    }
    sum.modes = linear_modes(sum.terms, state_);
    if (expression.op == Op::mean) means_.push_back(operand);
    return operand_sums_.emplace(operand, sum).first->second;
  }

  bool add_earlier_sweep(int sweep) {
    std::vector<Sum*> sums;
    for (auto& [operand, sum] : operand_sums_) {
      if (sum.sweep >= sweep) sums.push_back(&sum);
    }
    return add_sweep(sums, arbitrary(0, sums.size(), false), sweep, Graph::zero);
  }

  // The products of a sweep.

  /// The factors of one product, in each sum that has it.
  using Factors = std::map<std::size_t, Symbol>;

  /// Multiplies a product by a coefficient. A factor that is itself nonlinear in the fields, such
  /// as an eddy viscosity, takes the coefficient, because other products are likely to share it.
  Node scaled(Node product, Node coefficient) {
    const Expression whole = graph_[product];
    for (int side = 0; whole.op == Op::multiply && side < 2; ++side) {
      const Node factor = whole.operands.at(side);
      if (graph_.depends(factor, on_fields) && !operands_.is_operand(factor)) {
        return graph_.multiply(graph_.multiply(coefficient, factor), whole.operands.at(1 - side));
      }
    }
    return graph_.multiply(coefficient, product);
  }

  /// Returns those products of `sums` that belong to an `earlier` sweep, or else all of them.
  std::map<Node, Factors> products_of(const std::vector<Sum*>& sums, std::optional<int> earlier) {
    std::map<Node, Factors> products;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      for (const Term& term : sums[i]->terms) {
        if (!is_product(graph_, term.atom) || (earlier && sweep_of(term) != *earlier)) continue;
        const Node inside = choices_.products_have_coefficients ? term.coefficient : Graph::one;
        const Node outside = choices_.products_have_coefficients ? Graph::one : term.coefficient;
        const Node product = scaled(term.atom, inside);
        products[product][i] += mode_(outside) * term.factor;
        atoms_[product] = term.atom;
      }
    }
    return products;
  }

  /// Adds the sweep for those products. Two of them can be merged if their factors agree in every
  /// sum, which is so if they agree in a combination of the sums with arbitrary `weights`.
  bool add_sweep(const std::vector<Sum*>& sums, const std::vector<Symbol>& weights,
                 std::optional<int> earlier, Node at_points) {
    const std::map<Node, Factors> products = products_of(sums, earlier);
    std::vector<Node> combined;
    for (const auto& [product, factors] : products) {
      Symbol total;
      for (const auto& [i, factor] : factors) total += inner(weights[i], factor);
      combined.push_back(total.parts(graph_)[0]);
    }
    const std::optional<Basis> basis = find_basis(mode_, combined, most_fields_in_sweep);
    if (!basis) return false;

    Sweep sweep{known_means(), {}, std::vector<Node>(basis->members.size()), sweeps_.n_stored};
    for (int number = 0; const auto& [product, factors] : products) {
      for (const auto [member, weight] : basis->shares[number]) {
        sweep.products[member] =
            graph_.add(sweep.products[member], graph_.multiply(graph_.number(weight), product));
        note_degree(atoms_.at(product));
        if (basis->members[member] != number) continue;
        const Symbol modes = earlier ? mode_.value(Bank::stored, sweeps_.n_stored + member)
                                     : mode_.value(Bank::products, member);
        for (const auto& [i, factor] : factors) sums[i]->modes += factor * modes;
      }
      ++number;
    }
    if (sweep.products.empty()) sweep.products.push_back(Graph::zero);
    if (earlier) sweeps_.n_stored += static_cast<int>(sweep.products.size());

    sweep.products.push_back(at_points);
    if (!choose_inputs(sweep)) return false;
    sweeps_.at_points = sweep.products.back();
    sweep.products.pop_back();
    sweeps_.all.push_back(sweep);
    return true;
  }

  void note_degree(Node atom) {
    if (std::ranges::count(sweeps_.degrees, atom, &ProductDegree::product) == 0) {
      sweeps_.degrees.push_back(degree_of(graph_, operands_, atom));
    }
  }

  // The inputs of a sweep.

  /// A band-limited operand is a sum of uniform multiples of these.
  struct Candidate {
    Node operand, coefficient;
    Symbol modes;
    Symbol general;  ///< the same, for any fields that are free of divergence where they must be
    std::size_t size;
  };

  std::vector<Candidate> candidates_of(Node operand) {
    const Sum& sum = sum_of(operand);
    const auto has_product = [&](const Term& term) { return is_product(graph_, term.atom); };
    if (std::ranges::any_of(sum.terms, has_product)) {
      return {{operand, Graph::one, sum.modes, sum.modes, sum.terms.size()}};
    }
    const bool share_coefficient = std::ranges::all_of(
        sum.terms, [&](const Term& term) { return term.coefficient == sum.terms[0].coefficient; });
    std::map<Node, Terms> by_coefficient;
    for (const Term& term : sum.terms) {
      const bool stays = choices_.inputs_have_coefficients && !share_coefficient &&
                         !graph_.depends(term.coefficient, on_time);
      by_coefficient[stays ? Graph::one : term.coefficient].push_back(
          {stays ? term.coefficient : Graph::one, term.factor, term.atom});
    }
    std::vector<Candidate> candidates;
    candidates.reserve(by_coefficient.size());
    for (const auto& [coefficient, terms] : by_coefficient) {
      candidates.push_back({operand, coefficient, linear_modes(terms, state_),
                            linear_modes(terms, general_state_), terms.size()});
    }
    return candidates;
  }

  /// Finds the inputs of a sweep, and rewrites its products in terms of them.
  bool choose_inputs(Sweep& sweep) {
    std::vector<Candidate> candidates;
    std::map<Node, Node> at_point;
    for (const Node operand : operands_.of(sweep.products)) {
      if (graph_[operand].op == Op::mean) continue;
      at_point[operand] = Graph::zero;
      std::ranges::copy(candidates_of(operand), std::back_inserter(candidates));
    }
    std::ranges::stable_sort(candidates, {}, &Candidate::size);
    std::vector<Node> combined;
    combined.reserve(candidates.size());
    for (const Candidate& candidate : candidates) {
      combined.push_back(
          inner(mode_.value(Bank::arbitrary, 0), candidate.general).parts(graph_)[0]);
    }
    const std::optional<Basis> basis = find_basis(mode_, combined, most_fields_in_sweep);
    if (!basis) return false;

    for (const int member : basis->members) {
      sweep.inputs.push_back(with_means(candidates[member].modes));
    }
    // A deck with a mistake may have no field at all.
    if (sweep.inputs.empty()) sweep.inputs.push_back(state_.empty() ? Symbol{} : state_.front());
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      Symbol value;
      for (const auto [member, weight] : basis->shares[i]) {
        value += weight * mode_(graph_.variable(Variable::Kind::input, member));
      }
      Node& sum = at_point.at(candidates[i].operand);
      sum = graph_.add(sum, (mode_(candidates[i].coefficient) * value).parts(graph_)[0]);
    }
    for (const Node node : operands_.arithmetic_of(sweep.products)) {
      if (at_point.contains(node)) continue;
      const Expression old = graph_[node];
      const auto now = [&](int i) { return at_point[old.operands.at(i)]; };
      at_point[node] = old.op == Op::rewritable ? now(0)
                       : old.op >= Op::number   ? node
                                                : graph_.apply(old.op, now(0), now(1), now(2));
    }
    for (Node& product : sweep.products) {
      product = with_means(mode_(at_point.at(product))).parts(graph_)[0];
    }
    return true;
  }

  // Modes.

  /// The modes of the terms that need no transform.
  Symbol linear_modes(const Terms& terms, const std::vector<Symbol>& state) const {
    Symbol sum;
    for (const Term& term : terms) {
      if (is_product(graph_, term.atom)) continue;
      const std::optional<int> component = component_of(graph_, term.atom);
      sum +=
          mode_(term.coefficient) * term.factor * (component ? state[*component] : mode_.is_mean());
    }
    return sum;
  }

  std::vector<Symbol> state(bool projects) const {
    std::vector<Symbol> all;
    for (const Equation& equation : system_.equations) {
      std::vector<Symbol> own =
          mode_.values(Bank::fields, equation.first_component, equation.size());
      if (projects && equation.kind == FieldKind::solenoidal) own = mode_.solenoidal(own);
      all.insert(all.end(), own.begin(), own.end());
    }
    return all;
  }

  std::vector<Symbol> arbitrary(std::size_t first, std::size_t count, bool is_solenoidal) const {
    const std::vector<Symbol> values =
        mode_.values(Bank::arbitrary, static_cast<int>(first), static_cast<int>(count));
    return is_solenoidal ? mode_.solenoidal(values) : values;
  }

  /// The means whose last sweep is the one that has just been added. One that is taken of another
  /// comes after it.
  std::vector<Sweep::Mean> known_means() {
    std::vector<Sweep::Mean> known;
    sweeps_.n_means = static_cast<int>(means_.size());
    for (int index = 0; index < sweeps_.n_means; ++index) {
      const Sum& sum = operand_sums_.at(means_[index]);
      if (sum.sweep == std::ssize(sweeps_.all)) known.push_back({index, with_means(sum.modes)});
    }
    return known;
  }

  /// Replaces each mean with its variable.
  Symbol with_means(const Symbol& symbol) const {
    const std::array<Node, 2> parts = symbol.parts(graph_);
    const std::vector<Node> now = graph_.replaced(parts, [&](Node node) -> std::optional<Node> {
      if (!graph_.depends(node, on_time)) return node;
      if (graph_[node].op != Op::mean) return std::nullopt;
      const auto index = static_cast<int>(std::ranges::find(means_, node) - means_.begin());
      return graph_.variable(Variable::Kind::mean, index);
    });
    return {graph_, now[0], now[1]};
  }

  const System& system_;
  const ModeSymbols& mode_;
  Graph& graph_ = mode_.graph();
  bool rewrites_;
  Choices choices_;
  std::vector<Symbol> state_ = state(false), general_state_ = state(true);

  Operands operands_{graph_};
  std::map<Node, Sum> operand_sums_;
  std::vector<Node> means_;     ///< by the index of their variables
  std::map<Node, Node> atoms_;  ///< of the products, without their coefficients
  Sweeps sweeps_;
};

}  // namespace

int Sweeps::inverse_transforms() const {
  int count = 0;
  for (const Sweep& sweep : all) count += static_cast<int>(sweep.inputs.size());
  return count;
}

int Sweeps::forward_transforms() const {
  return n_stored + static_cast<int>(all.back().products.size());
}

std::optional<Sweeps> plan_sweeps(const System& system, const ModeSymbols& mode,
                                  const std::vector<Wanted>& wanted, Node at_points,
                                  bool rewrites) {
  std::optional<Sweeps> best;
  for (const Choices choices : all_choices) {
    const auto other = Planner(system, mode, rewrites, choices).plan(wanted, at_points);
    if (other && (!best || other->transforms() < best->transforms())) best = other;
  }
  return best;
}

std::vector<Sweeps> plans_to_measure(const System& system, const ModeSymbols& mode,
                                     const std::vector<Node>& at_points,
                                     const std::vector<Node>& in_modes) {
  std::vector<Sweeps> plans;
  for (const bool rewrites : {true, false}) {
    for (const Choices choices : all_choices) {
      const auto plan =
          Planner(system, mode, rewrites, choices).plan_measurement(at_points, in_modes);
      const auto is_alike = [&](const Sweeps& other) {
        return other.all == plan->all && other.results == plan->results;
      };
      if (plan && std::ranges::none_of(plans, is_alike)) plans.push_back(*plan);
    }
  }
  return plans;
}

}  // namespace whorl::formula
