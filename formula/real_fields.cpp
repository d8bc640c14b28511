// Writes the inputs of a sweep as sums of first derivatives of simpler fields.
#include "formula/real_fields.hpp"

#include <algorithm>
#include <set>

#include "formula/identities.hpp"

namespace whorl::formula {
namespace {

class DerivativeBasis {
 public:
  DerivativeBasis(const System& system, const ModeSymbols& mode, const Sweep& sweep)
      : system_(system), mode_(mode), sweep_(sweep) {
    // Earlier candidates are preferred, so the components and their derivatives come first.
    std::vector<Symbol> components;
    std::vector<Symbol> filtered;
    for (const Symbol& input : sweep.inputs) {
      const std::vector<Symbol> own = components_in(input);
      if (own.size() == 1 && input != own.front()) filtered.push_back(input);
      for (const Symbol& component : own) {
        if (std::ranges::count(components, component) == 0) components.push_back(component);
      }
    }
    std::ranges::stable_sort(filtered, {}, [&](const Symbol& input) {
      return graph_.reachable(input.parts(graph_)).size();
    });
    add_with_derivatives(components);
    add_with_derivatives(filtered);
    for (const Symbol& input : sweep.inputs) candidates_.push_back({input, std::nullopt});
  }

  std::optional<RealFields> rewrite() {
    std::vector<Node> functions;
    for (const auto& [modes, axis] : candidates_) {
      const Symbol value = axis ? times_i(mode_.k(*axis) * general(modes)) : general(modes);
      functions.push_back(inner(mode_.value(Bank::arbitrary, 0), value).parts(graph_)[0]);
    }
    const std::optional<Basis> basis = find_basis(mode_, functions, most_fields_in_sweep);
    if (!basis) return std::nullopt;

    std::vector<Node> inputs;
    for (const auto& shares : std::span(basis->shares).last(sweep_.inputs.size())) {
      Symbol sum;
      for (const auto [member, weight] : shares) sum += weight * field(basis->members[member]);
      inputs.push_back(sum.parts(graph_)[0]);
    }
    result_.values = graph_.replaced(sweep_.products, [&](Node node) -> std::optional<Node> {
      const Expression expression = graph_[node];
      if (expression.op != Op::variable || expression.variable.kind != Variable::Kind::input) {
        return std::nullopt;
      }
      return inputs[expression.variable.index];
    });
    return result_;
  }

 private:
  struct Candidate {
    Symbol modes;
    std::optional<int> axis;
  };

  std::vector<Symbol> components_in(const Symbol& modes) const {
    std::vector<Symbol> components;
    for (const Variable read : variables_in(graph_, modes.parts(graph_), Variable::Kind::mode)) {
      const ModePart part = ModePart::of(read);
      const Symbol component = mode_.value(part.bank, part.component);
      if (std::ranges::count(components, component) == 0) components.push_back(component);
    }
    return components;
  }

  void add_with_derivatives(const std::vector<Symbol>& sources) {
    for (const Symbol& source : sources) {
      candidates_.insert(candidates_.end(), {{source, std::nullopt}, {source, 0}, {source, 1}});
    }
    for (const Symbol& source : sources) candidates_.push_back({source, 2});
  }

  /// Returns the same modes for any state whose solenoidal fields are free of divergence.
  Symbol general(const Symbol& modes) const {
    std::map<Node, Node> projected;
    for (const Equation& equation : system_.equations) {
      if (equation.kind != FieldKind::solenoidal) continue;
      const std::vector<Symbol> before = mode_.values(Bank::fields, equation.first_component, 3);
      const std::vector<Symbol> after = mode_.solenoidal(before);
      for (int i = 0; i < 6; ++i) {
        projected[before[i / 2].parts(graph_).at(i % 2)] = after[i / 2].parts(graph_).at(i % 2);
      }
    }
    const std::vector<Node> parts = graph_.replaced(modes.parts(graph_), [&](Node node) {
      return projected.contains(node) ? std::optional(projected.at(node)) : std::nullopt;
    });
    return {graph_, parts[0], parts[1]};
  }

  /// Returns the variable of a candidate in real space, and adds it to the result if it is new.
  Symbol field(int candidate) {
    const auto [found, is_new] = numbers_.try_emplace(candidate, result_.fields.size());
    if (is_new) {
      const auto& [modes, axis] = candidates_[candidate];
      std::vector<Symbol>& spectral = result_.spectral;
      if (std::ranges::count(spectral, modes) == 0) spectral.push_back(modes);
      result_.fields.push_back(
          {static_cast<int>(std::ranges::find(spectral, modes) - spectral.begin()), axis});
    }
    return mode_(graph_.variable(Variable::Kind::input, found->second));
  }

  const System& system_;
  const ModeSymbols& mode_;
  Graph& graph_ = mode_.graph();
  const Sweep& sweep_;
  std::vector<Candidate> candidates_;  ///< the last ones are the sweep's inputs
  std::map<int, int> numbers_;         ///< of the candidates among the fields of the result
  RealFields result_;
};

}  // namespace

int RealFields::z_transforms() const {
  std::set<std::pair<int, bool>> distinct;
  for (const Field& field : fields) distinct.emplace(field.source, field.axis == 2);
  return static_cast<int>(distinct.size());
}

std::vector<RealFields> real_fields_for(const System& system, const ModeSymbols& mode,
                                        const Sweep& sweep) {
  std::vector<RealFields> ways{{sweep.inputs, {}, sweep.products}};
  for (int i = 0; i < std::ssize(sweep.inputs); ++i) ways.front().fields.push_back({i});
  if (const auto other = DerivativeBasis(system, mode, sweep).rewrite()) ways.push_back(*other);
  return ways;
}

std::vector<Variable> variables_in(const Graph& graph, std::span<const Node> roots,
                                   Variable::Kind kind) {
  std::vector<Variable> found;
  for (const Node node : graph.reachable(roots)) {
    const Expression expression = graph[node];
    if (expression.op == Op::variable && expression.variable.kind == kind) {
      found.push_back(expression.variable);
    }
  }
  return found;
}

}  // namespace whorl::formula
