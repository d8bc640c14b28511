// The list of equation sets. Unlike the sets themselves, it is compiled for the host alone.
#pragma once

#include <concepts>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "physics/boussinesq.hpp"
#include "physics/hall_mhd.hpp"

namespace whorl {

using Equations = std::variant<NavierStokes, Mhd, HallMhd, Boussinesq>;

/// What the solver asks of an equation set, in either precision. NavierStokes explains each part.
template <class Set, class Real>
concept EquationSet =
    std::is_trivially_copyable_v<Set> && std::derived_from<Set, NavierStokes> &&
    Set::n_products >= 5 + 3 * (Set::fields.size() - 1) &&
    requires(const Set set, Mode<Real> mode, Resolution<Real> grid,
             Hats<Real, Set::n_components> state, Array<Real, Set::n_inputs> point,
             Hats<Real, Set::n_products> products) {
      { set.products(point) } -> std::same_as<Array<Real, Set::n_products>>;
      { set.nonlinear(mode, products) } -> std::same_as<decltype(state)>;
      { set.linear(mode, state) } -> std::same_as<decltype(state)>;
      { set.pressure(mode, state, products) } -> std::same_as<Complex<Real>>;
      { set.decay(mode.k2) } -> std::same_as<Array<double, Set::fields.size()>>;
      { set.signal_rate(grid, point) } -> std::same_as<Real>;
      { set.integrands(mode, state) } -> std::same_as<Array<double, Set::mean_names.size()>>;
      requires Set::n_inputs == Set::n_components || requires {
        { set.derived(mode, state) } -> std::same_as<Hats<Real, Set::n_inputs - Set::n_components>>;
      };
    };

inline Damping& damping_of(Equations& equations) {
  return std::visit([](NavierStokes& flow) -> Damping& { return flow.damping; }, equations);
}

struct NamedScalar {
  std::string name;
  PassiveScalar scalar;
};

/// A field among all that a run evolves.
struct FieldDescription {
  std::string name;
  std::string prefix;                   ///< of its columns in a table
  std::vector<std::string> components;  ///< "ux", "uy" and "uz", or a scalar's own name
  int first_component;                  ///< in the state
  bool accelerates = false;             ///< see Field

  int size() const { return static_cast<int>(components.size()); }
  bool is_vector() const { return size() == 3; }
  /// For the columns that name the velocity too.
  std::string full_prefix() const { return prefix.empty() ? "kinetic_" : prefix; }
  /// Among the means.
  std::string energy_name() const { return full_prefix() + "energy"; }
};

/// What can be said of an equation set and its passive scalars without knowing its type.
struct EquationDescription {
  std::string name;
  std::vector<FieldDescription> fields{};
  std::vector<std::string> components{};
  std::vector<std::string> mean_names{};
  int n_inputs = 0, n_products = 0;
  Damping damping{};
  double wave_frequency = 0;

  void add_field(const std::string& field, int size, const std::string& prefix,
                 bool accelerates = false) {
    const auto parts =
        size == 1 ? std::vector{field} : std::vector{field + "x", field + "y", field + "z"};
    fields.push_back({field, prefix, parts, static_cast<int>(components.size()), accelerates});
    components.insert(components.end(), parts.begin(), parts.end());
  }
};

inline EquationDescription describe_equations(const Equations& equations,
                                              const std::vector<NamedScalar>& scalars) {
  const auto of_set = []<class Set>(const Set& set) {
    EquationDescription result{Set::name};
    for (const Field& field : Set::fields) {
      result.add_field(field.name, field.components, field.prefix, field.accelerates);
    }
    result.mean_names = {Set::mean_names.begin(), Set::mean_names.end()};
    result.n_inputs = Set::n_inputs;
    result.n_products = Set::n_products;
    result.damping = set.damping;
    result.wave_frequency = set.wave_frequency();
    return result;
  };
  EquationDescription result = std::visit(of_set, equations);
  for (const auto& [name, scalar] : scalars) {
    result.add_field(name, 1, name + "_");
    for (const char* mean : PassiveScalar::mean_names) {
      result.mean_names.push_back(name + "_" + mean);
    }
    result.n_inputs += 1;
    result.n_products += PassiveScalar::n_products;
  }
  return result;
}

}  // namespace whorl
