// Lists the equation sets, and states what each must provide. Unlike the sets themselves, this file
// is compiled for the host only.
#pragma once

#include <concepts>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "physics/boussinesq.hpp"
#include "physics/description.hpp"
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

/// Adds the fields and means of passive scalars to a description.
inline EquationDescription with_scalars(EquationDescription result,
                                        const std::vector<NamedScalar>& scalars) {
  for (const auto& [name, scalar] : scalars) {
    result.add_field({name.c_str(), 1, (name + "_").c_str()});
    for (const char* mean : PassiveScalar::mean_names) {
      result.mean_names.push_back(name + "_" + mean);
    }
    result.n_inputs += 1;
    result.n_products += PassiveScalar::n_products;
  }
  result.inverse_transforms = result.n_inputs;
  result.forward_transforms = result.n_products;
  return result;
}

/// Describes the fields and means of an equation set, followed by those of the passive scalars.
inline EquationDescription describe_equations(const Equations& equations,
                                              const std::vector<NamedScalar>& scalars) {
  const auto of_set = []<class Set>(const Set& set) {
    EquationDescription result{Set::name};
    for (const Field& field : Set::fields) result.add_field(field);
    result.mean_names = {Set::mean_names.begin(), Set::mean_names.end()};
    result.n_inputs = Set::n_inputs;
    result.n_products = Set::n_products;
    result.damping = set.damping;
    result.wave_frequency = set.wave_frequency();
    return result;
  };
  return with_scalars(std::visit(of_set, equations), scalars);
}

}  // namespace whorl
