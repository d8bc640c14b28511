#include "app/settings/physics_settings.hpp"

#include <algorithm>

#include "app/settings/equation_settings.hpp"
#include "app/settings/field_names.hpp"
#include "app/settings/setting_codecs.hpp"
#include "app/settings/shear_settings.hpp"

namespace whorl {
namespace {

/// The choice of physics.equations that has no built-in fields, and so no keys.
struct CustomEquations {
  static constexpr const char* name = "custom";

  void keys(const Section& /*deck*/) {}
};

/// Returns whether the deck chooses "custom", which leaves `equations` as it is.
template <class... Sets>
bool read_equation_set(const Section& physics, std::variant<Sets...>& equations) {
  std::variant<Sets..., CustomEquations> chosen;
  physics.choose(chosen, "equations", "what is solved; custom has only the fields of [fields]",
                 false);
  const auto adopt = [&]<class Set>(const Set& set) {
    if constexpr (!std::same_as<Set, CustomEquations>) equations = set;
  };
  std::visit(adopt, chosen);
  return std::holds_alternative<CustomEquations>(chosen);
}

void read_scalars(Reading& reading, std::vector<NamedScalar>& scalars) {
  constexpr std::size_t most = 32;
  const std::vector<std::string> names = reading.deck.tables_in("scalars");
  if (names.size() > most) {
    reading.blame("scalars", fmt::format("there can be up to {} scalars", most));
  }
  for (const std::string& name : names) {
    const Section section(reading, "scalars." + name);
    if (const std::string fault = objection_to_scalar(name, reading.deck); !fault.empty()) {
      section.blame("", fmt::format("a scalar cannot be called {}: {}", name, fault));
    }
    scalars.push_back({name, {}});
    scalars.back().scalar.keys(section);
  }
  if (names.empty()) {
    const Section example(reading, "scalars.NAME", {"scalars", "", false});
    PassiveScalar().keys(example);
  }
}

}  // namespace

void read_physics(Reading& reading, Settings& settings) {
  Problem& problem = settings.problem;
  const Section physics(reading, "physics");
  settings.is_custom = read_equation_set(physics, problem.equations);
  if (settings.is_custom) {
    reading.advice["physics"] = "name the number in [parameters], and use it in a field's rate";
  }
  const bool has_scalars =
      !reading.deck.tables_in("scalars").empty() ||
      !std::ranges::all_of(describe_equations(problem).fields, &FieldDescription::is_vector);
  physics.only_if(has_scalars && !settings.is_custom, "equations", "theta or a passive scalar")
      .if_given(damping_of(problem.equations).hyperdiffusivity, "hyperdiffusivity",
                "takes the place of hyperviscosity for scalars")
      .at_least(0);
  physics.only_if(!settings.is_custom, "equations", "equations other than custom")
      .if_given(
          problem.grid.shear, "shear",
          "S in a mean flow S z along x, from which the fields are departures; 0 if not given");
  std::optional<std::string> speed;
  physics.if_given(speed, "speed", "that of further signals, such as sound, for the CFL condition",
                   FormulaText{});
  read_scalars(reading, problem.scalars);
  check_suits_shear(reading, problem);
  settings.les = read_les(reading, problem, settings.is_custom);
  read_equations(reading, settings, speed);
}

}  // namespace whorl
