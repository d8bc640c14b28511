// This file refuses the keys that cannot stay as they are under a mean shear.
#include "app/settings/shear_settings.hpp"

#include <algorithm>
#include <concepts>

#include "formula/graph.hpp"

namespace whorl {
namespace {

template <class Kind>
bool is_pattern_along_x(const Kind& kind) {
  if constexpr (requires { kind.waves(); }) {
    return std::ranges::any_of(kind.waves(), &Wave::varies_along_x);
  } else if constexpr (std::derived_from<Kind, FormulaField>) {
    return std::ranges::any_of(kind.value, [](const Formula& value) {
      return std::ranges::any_of(value.components, [&](formula::Node component) {
        return value.graph->depends(component, formula::on_x);
      });
    });
  } else {
    return false;
  }
}

}  // namespace

void check_suits_shear(Reading& reading, const Problem& problem) {
  const Grid& grid = problem.grid;
  if (!grid.is_sheared()) return;
  if (reading.is_sound("grid") && grid.cut()[0] > 0 && grid.cut()[2] == 0) {
    reading.blame("physics.shear",
                  "physics.shear is the S of a mean flow S z along x, so the grid needs modes "
                  "along z; a sheared plane flow has grid.n = [nx, 1, nz]");
  }
  const auto check_mean_field = [&]<class Set>(const Set& set) {
    if constexpr (std::derived_from<Set, Mhd>) {
      if (set.mean_field[2] == 0) return;
      reading.blame("physics.mean_field",
                    "physics.shear stretches a field along z, so physics.mean_field cannot stay "
                    "as it is; give its z component as a uniform part of initial.b instead");
    }
  };
  std::visit(check_mean_field, problem.equations);
  for (const auto& [name, scalar] : problem.scalars) {
    if (scalar.mean_gradient[0] == 0) continue;
    const std::string key = "scalars." + name + ".mean_gradient";
    reading.blame(key, fmt::format("physics.shear turns a gradient along x, so {} cannot stay as "
                                   "it is; its x component must be 0",
                                   key));
  }
}

void check_force_suits_shear(const Section& table, const ForceTerm& term) {
  if (std::holds_alternative<NudgingTerm>(term)) {
    table.blame("kind",
                "nudging cannot be used with physics.shear, which would tilt its reference");
  }
  if (std::visit([](const auto& kind) { return is_pattern_along_x(kind); }, term)) {
    table.blame(
        "kind",
        fmt::format("{} varies along x, so physics.shear would tilt it; a pattern that vanishes "
                    "near z = 0 and z = Lz can go in [terms], where x is the laboratory's",
                    table.name()));
  }
}

void note_rates_along_x(Reading& reading, const formula::System& system) {
  const auto varies_along_x = [&](formula::Node node) {
    return system.graph.depends(node, formula::on_x);
  };
  for (const formula::Equation& equation : system.equations) {
    const std::vector<formula::Node>& own = equation.is_built_in ? equation.terms : equation.rate;
    if (std::ranges::none_of(own, varies_along_x)) continue;
    reading.notices.push_back(
        fmt::format("the rate of {} depends on x, and physics.shear slides the top of the box past "
                    "its bottom; unless that part vanishes near z = 0 and z = Lz, it has a jump "
                    "there, and the result is wrong near those planes",
                    equation.name));
  }
}

}  // namespace whorl
