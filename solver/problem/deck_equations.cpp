// Splits each rate into its exact and its explicit part, and plans the sweeps for the explicit
// parts.
#include "solver/problem/deck_equations.hpp"

#include <algorithm>
#include <numbers>
#include <set>

#include "core/error.hpp"
#include "formula/explicit_rate.hpp"
#include "formula/identities.hpp"
#include "formula/sources.hpp"
#include "solver/problem/coefficients.hpp"

namespace whorl {
namespace {

using formula::Equation;
using formula::FieldKind;
using formula::Node;
using formula::Symbol;
using formula::Terms;

std::vector<Terms> terms_of_each(formula::Graph& graph, const std::vector<Node>& sums, int count,
                                 bool rewrites) {
  std::vector<Terms> terms(count);
  for (std::size_t i = 0; i < sums.size(); ++i) terms[i] = terms_of(graph, sums[i], rewrites);
  return terms;
}

formula::WavevectorRange range_of(const Grid& grid) {
  formula::WavevectorRange range{{Vec3<double>{}}, edge_wavevectors(grid)};
  std::erase_if(range.highest, [](Vec3<double> k) { return std::ranges::min(k) < 0; });
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.cut()[axis] > 0) range.lowest.emplace_back()[axis] = grid.k_unit()[axis];
  }
  return range;
}

FieldDescription description_of(const Equation& equation) {
  const std::string& name = equation.name;
  FieldDescription field{
      name, equation.is_velocity() ? "" : name + "_", {name}, equation.first_component};
  if (equation.kind == FieldKind::complex) field.components = {name + "_re", name + "_im"};
  if (equation.size() == 3) field.components = {name + "x", name + "y", name + "z"};
  field.is_velocity = equation.is_velocity();
  field.curl_name = field.is_velocity ? "vorticity" : "";
  field.is_solenoidal = equation.kind == FieldKind::solenoidal;
  field.is_from_deck = true;
  return field;
}

/// The diagnostics transform a field's components, the velocity's gradients and its splines, and
/// the advection of a built-in field.
void make_room_for_diagnostics(EquationDescription& description) {
  for (const FieldDescription& field : description.fields) {
    const int gradients = !field.is_velocity ? 0 : field.is_solenoidal ? 5 : 6;
    const int advected = field.is_from_deck ? 0 : field.is_velocity ? 3 : 3 + field.size();
    description.n_inputs = std::max({description.n_inputs, advected, field.is_velocity ? 3 : 0});
    description.n_products =
        std::max({description.n_products, field.size(), gradients, advected == 6 ? 8 : advected});
  }
}

}  // namespace

std::vector<Vec3<double>> edge_wavevectors(const Grid& grid) {
  std::vector<Vec3<double>> all;
  for (int direction = 0; direction < 27; ++direction) {
    const Vec3<int> signs{direction % 3 - 1, direction / 3 % 3 - 1, direction / 9 - 1};
    const double length = grid.retained().is_round() ? std::sqrt(greater(dot(signs, signs), 1)) : 1;
    Vec3<double> k{};
    for (int axis = 0; axis < 3; ++axis) {
      k[axis] = signs[axis] * std::floor(grid.cut()[axis] / length) * grid.k_unit()[axis];
    }
    k[2] += signs[2] * grid.largest_strain() * std::abs(k[0]);
    if (dot(k, k) > 0 && std::ranges::count(all, k) == 0) all.push_back(k);
  }
  return all;
}

DeckEquations::DeckEquations(formula::System system, const Grid& grid, bool is_custom)
    : system_(std::move(system)),
      is_custom_(is_custom),
      shear_(grid.shear),
      mode_(system_.graph, {grid.cut()[0] > 0, grid.cut()[1] > 0, grid.cut()[2] > 0}) {
  plan_held();
  // Among equally cheap plans the one with divergences wins, because they conserve a mean exactly.
  const bool has_rewritten_plan = plan_rates(grid, true);
  if (!plan_rates(grid, false) && !has_rewritten_plan) {
    throw BadInput(
        "the equations need more than {0} fields in real space at once, or more than {0} products",
        formula::most_fields_in_sweep);
  }
  plan_pressure();
  add_shear_terms();

  std::vector<Symbol> in_update;
  for (const Rate& rate : rates_) {
    std::ranges::copy(rate.slope, std::back_inserter(in_update));
    in_update.insert(in_update.end(), {rate.exact.first, rate.exact.second});
  }
  check_coefficients(system_.graph, sweeps_, in_update);
}

/// Keeps the plan if it is the first, or has fewer transforms. Returns whether it was kept.
bool DeckEquations::plan_rates(const Grid& grid, bool rewrites) {
  formula::Graph& graph = system_.graph;
  std::vector<Rate> rates;
  std::vector<formula::Wanted> wanted;
  // The explicit terms that the built-in limits on the step do not know.
  std::vector<Terms> from_deck;
  std::set<Node> subgrid_products;
  for (const Equation& equation : system_.equations) {
    std::vector<Terms> slope = terms_of_each(graph, equation.rate, equation.size(), rewrites);
    std::vector<Terms> terms = terms_of_each(graph, equation.terms, equation.size(), rewrites);
    const formula::LinearPart own = take_linear_part(mode_, equation, slope);
    const formula::LinearPart added = take_linear_part(mode_, equation, terms);
    rates.push_back({{own.first + added.first, own.second + added.second}, added, {}, {}, {}});
    std::ranges::copy(equation.is_built_in ? terms : slope, std::back_inserter(from_deck));
    rates.back().has_source =
        std::ranges::any_of(equation.is_built_in ? terms : slope,
                            [&](const Terms& sum) { return formula::has_source(graph, sum); });

    const std::vector<Terms> subgrid =
        terms_of_each(graph, equation.subgrid, equation.size(), rewrites);
    for (int i = 0; i < equation.size(); ++i) {
      std::ranges::copy(terms[i], std::back_inserter(slope[i]));
      std::ranges::copy(subgrid[i], std::back_inserter(slope[i]));
      for (const formula::Term& term : subgrid[i]) subgrid_products.insert(term.atom);
    }
    const bool is_projected = equation.kind == FieldKind::solenoidal;
    wanted.push_back({slope, is_projected});
    wanted.push_back(
        {terms_of_each(graph, equation.exchange, equation.size(), rewrites), is_projected});
    // The budget can tell the [terms] from a subgrid model only if their products stay apart.
    wanted.push_back({equation.subgrid.empty() ? std::vector<Terms>{} : terms,
                      is_projected && !equation.subgrid.empty()});
  }

  const double phase_per_cell = 2 * pi / grid.retained().points_per_wave();
  const Symbol explicit_rate =
      mode_(fastest_explicit_rate(system_, mode_, from_deck, range_of(grid), rewrites)) /
      phase_per_cell;
  const Node signal_rate =
      explicit_rate.is_zero()
          ? system_.crossing_rate
          : of_reals(formula::Op::max, mode_(system_.crossing_rate), explicit_rate).parts(graph)[0];
  const std::optional<formula::Sweeps> sweeps =
      plan_sweeps(system_, mode_, wanted, signal_rate, rewrites);
  if (!sweeps || (!rates_.empty() && sweeps->transforms() >= sweeps_.transforms())) return false;

  for (std::size_t field = 0; field < rates.size(); ++field) {
    const std::vector<Symbol>& slope = sweeps->results[3 * field];
    rates[field].slope = wanted[3 * field].is_projected ? mode_.solenoidal(slope) : slope;
    rates[field].exchange =
        system_.equations[field].is_built_in ? sweeps->results[3 * field + 1] : rates[field].slope;
    rates[field].subgrid.resize(slope.size());
    for (std::size_t i = 0; const Symbol& of_terms : sweeps->results[3 * field + 2]) {
      rates[field].subgrid[i] = rates[field].slope[i] - rates[field].exchange[i] - of_terms;
      ++i;
    }
  }
  Terms all;
  for (const Terms& sum : from_deck) std::ranges::copy(sum, std::back_inserter(all));
  of_time_ = formula::functions_of_time(graph, all);
  rates_ = rates;
  sweeps_ = *sweeps;
  // Every eddy viscosity aliases, and that is part of the model.
  std::erase_if(sweeps_.degrees, [&](const formula::ProductDegree& degree) {
    return subgrid_products.contains(degree.product);
  });
  return true;
}

/// A deck's own field is only carried along by the mean flow. If it is solenoidal, that advection
/// is projected, which leaves the term that keeps the field across the turning wavevector.
void DeckEquations::add_shear_terms() {
  for (std::size_t field = 0; field < rates_.size(); ++field) {
    const Equation& equation = system_.equations[field];
    Rate& rate = rates_[field];
    rate.of_shear.resize(equation.size());
    if (!is_sheared() || equation.size() != 3) continue;
    if (rate.exact.first != rate.exact.second) {
      throw BadInput(
          "physics.shear cannot be used with the term grad(div({0})) in the rate of {0}, because "
          "that part of the rate is integrated exactly along a wavevector that the shear turns",
          equation.name);
    }
    if (equation.kind != FieldKind::solenoidal) continue;

    const Symbol lifted = shear_ * mode_.value(formula::Bank::fields, equation.first_component + 2);
    if (equation.is_built_in && !equation.is_velocity()) {
      rate.of_shear[0] = lifted;
      continue;
    }
    const Symbol along_k = (equation.is_velocity() ? 2 : 1) * mode_.k(0) * mode_.inverse_k2();
    for (int axis = 0; axis < 3; ++axis) rate.of_shear[axis] = along_k * mode_.k(axis) * lifted;
    if (equation.is_velocity()) rate.of_shear[0] += (mode_.is_mean() - 1) * lifted;
  }
}

Symbol DeckEquations::after(const Symbol& time, const Symbol& expression) const {
  if (!is_sheared() || time.is_zero()) return expression;
  const Vec3<Symbol> k{mode_.k(0), mode_.k(1), mode_.k(2) - shear_ * time * mode_.k(0)};
  return mode_.at(expression, k, dot(k, k));
}

/// Plans the held value, and puts a variable in its place in all that a stage evaluates.
void DeckEquations::plan_held() {
  if (!system_.held) return;
  formula::Graph& graph = system_.graph;
  const Node value = system_.held->value;
  for (const formula::Sweeps& plan : plans_to_measure(system_, mode_, {value}, {})) {
    if (!held_ || plan.transforms() < held_->transforms()) held_ = plan;
  }
  const Node variable = graph.variable(formula::Variable::Kind::held);
  const auto with_variable = [&](const std::vector<Node>& nodes) {
    return graph.replaced(
        nodes, [&](Node node) { return node == value ? std::optional(variable) : std::nullopt; });
  };
  for (Equation& equation : system_.equations) {
    for (std::vector<Node>* part : {&equation.rate, &equation.terms, &equation.subgrid}) {
      *part = with_variable(*part);
    }
  }
  system_.crossing_rate = with_variable({system_.crossing_rate})[0];
}

void DeckEquations::plan_pressure() {
  if (!system_.pressure) return;
  for (const bool rewrites : {true, false}) {
    const formula::Wanted wanted{{terms_of(system_.graph, *system_.pressure, rewrites)}};
    const auto other = plan_sweeps(system_, mode_, {wanted}, formula::Graph::zero, rewrites);
    if (other && (!pressure_ || other->transforms() < pressure_->transforms())) pressure_ = other;
  }
}

std::vector<std::function<double(double)>> DeckEquations::functions_of_time(
    const Grid& grid) const {
  // These shares of the box are irrational, so that they are no nodes of a wave.
  const std::array<Vec3<double>, 3> places{{{1 / pi, std::sqrt(0.5), std::sqrt(0.03)},
                                            {std::sqrt(0.6), 0.3 / pi, std::sqrt(0.2)},
                                            {std::sqrt(0.3), std::sqrt(0.15), 2.7 / pi}}};
  std::vector<std::function<double(double)>> functions;
  for (const Node node : of_time_) {
    for (const Vec3<double> place :
         std::span(places).first(system_.graph.is_uniform(node) ? 1 : 3)) {
      functions.emplace_back([this, node, place, grid](double time) {
        const double value = system_.graph.evaluate({&node, 1}, [&](formula::Variable variable) {
          const auto [kind, i] = variable;
          if (kind == formula::Variable::Kind::parameter) return system_.parameters[i].value;
          if (kind == formula::Variable::Kind::time) return time;
          return grid.n[i] > 1 ? place[i] * grid.length[i] : 0;
        })[0];
        return std::isfinite(value) ? value : 0;
      });
    }
  }
  return functions;
}

Array<Complex<double>, 2> DeckEquations::decay_at(int field, Vec3<double> k) const {
  const auto [first_re, first_im] = rates_[field].exact.first.parts(mode_.graph());
  const auto [second_re, second_im] = rates_[field].exact.second.parts(mode_.graph());
  const std::vector<double> parts = system_.graph.evaluate(
      std::array{first_re, first_im, second_re, second_im}, [&](formula::Variable variable) {
        using enum formula::Variable::Kind;
        if (variable.kind == parameter) return system_.parameters[variable.index].value;
        return variable.kind == wavenumber ? k[variable.index] : dot(k, k);
      });
  return {{{-parts[0], -parts[1]}, {-parts[2], -parts[3]}}};
}

double DeckEquations::viscosity(int field) const {
  // The ratio of the exact part to k^2 must be the same for another wavevector.
  const Symbol factor = rates_[field].exact.first;
  Vec3<Symbol> k{};
  k[mode_.active_axes()[0] ? 0 : mode_.active_axes()[1] ? 1 : 2] = 1;
  if (!vanishes(mode_, factor - mode_.at(factor, k, 1) * mode_.k2())) return 0;
  return std::max(decay_at(field, {1, 0, 0})[0].re, 0.0);
}

void DeckEquations::describe(EquationDescription& description, bool needs_pressure) const {
  const int built_in_fields = static_cast<int>(description.fields.size());
  for (int number = 0; number < std::ssize(system_.equations); ++number) {
    const Equation& equation = system_.equations[number];
    if (number < built_in_fields) {
      description.fields[number].has_terms = !equation.terms.empty();
      description.fields[number].has_subgrid = !equation.subgrid.empty();
      continue;
    }
    const FieldDescription& field = description.fields.emplace_back(description_of(equation));
    std::ranges::copy(field.components, std::back_inserter(description.components));
    description.mean_names.push_back(field.energy_name());
    if (field.is_velocity) {
      description.mean_names.insert(description.mean_names.end(), {"enstrophy", "helicity"});
      description.damping.viscosity = viscosity(number);
    }
    description.mean_names.push_back(field.prefix + "dissipation");
  }
  description.has_pressure = pressure_.has_value();
  description.inverse_transforms = sweeps_.inverse_transforms();
  description.forward_transforms = sweeps_.forward_transforms();
  description.n_stored = sweeps_.n_stored;

  description.n_inputs = description.n_products = 0;
  make_room_for_diagnostics(description);
  const auto make_room = [&](const formula::Sweeps& sweeps) {
    for (const formula::Sweep& sweep : sweeps.all) {
      description.n_inputs = std::max(description.n_inputs, static_cast<int>(sweep.inputs.size()));
      description.n_products =
          std::max(description.n_products, static_cast<int>(sweep.products.size()));
    }
  };
  make_room(sweeps_);
  if (held_ && system_.held) {
    make_room(*held_);
    description.n_stored += held_->n_stored;
    description.mean_names.push_back(system_.held->name);
  }
  if (needs_pressure && pressure_) {
    make_room(*pressure_);
    description.n_stored += pressure_->n_stored;
  }
}

}  // namespace whorl
