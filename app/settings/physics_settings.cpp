#include "app/settings/physics_settings.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "app/settings/setting_codecs.hpp"
#include "io/deck/toml.hpp"

namespace whorl {
namespace {

/// Returns the names that datasets and columns already have, or begin with.
std::set<std::string> taken_names() {
  std::set<std::string> taken{"x",         "y",         "z",        "deck",    "step",
                              "time",      "bin",       "probe",    "kinetic", "magnetic",
                              "potential", "enstrophy", "helicity", "white"};
  const auto take = [&](const EquationDescription& equations) {
    for (const VisibleField& field : visible_fields(equations)) {
      taken.insert({field.name, field.name + "_magnitude"});
      taken.insert(field.components.begin(), field.components.end());
    }
  };
  [&]<class... Sets>(const std::variant<Sets...>&) {
    (take(describe_equations(Sets{}, {})), ...);
  }(Equations{});
  for (const char component : {'x', 'y', 'z'}) {
    for (const char axis : {'x', 'y', 'z'}) taken.insert(fmt::format("du{}_d{}", component, axis));
  }
  return taken;
}

/// Returns why a scalar cannot have this name, or "" if it can. The name becomes that of a dataset,
/// and the prefix of the scalar's columns.
std::string fault_in_name(const std::string& name, const std::vector<std::string>& scalars) {
  constexpr std::size_t longest = 32;
  if (!is_bare_key(name) || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
      name.size() > longest) {
    return "a name is a letter, and then up to 31 letters, digits, _ or -";
  }
  std::set<std::string> taken = taken_names();
  if (taken.contains(name)) return "whorl has another use for that name";

  taken.insert(scalars.begin(), scalars.end());
  for (const std::string_view ending : {"_density", "_variance", "_flux", "_white"}) {
    if (name.ends_with(ending) && taken.contains(name.substr(0, name.size() - ending.size()))) {
      return "its columns would clash with those of " + name.substr(0, name.size() - ending.size());
    }
  }
  return {};
}

void read_scalars(Reading& reading, std::vector<NamedScalar>& scalars) {
  constexpr std::size_t most = 32;
  const std::vector<std::string> names = reading.deck.tables_in("scalars");
  if (names.size() > most) {
    reading.blame("scalars", fmt::format("there can be up to {} scalars", most));
  }
  for (const std::string& name : names) {
    const Section section(reading, "scalars." + name);
    if (const std::string fault = fault_in_name(name, names); !fault.empty()) {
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

void read_physics(Reading& reading, Problem& problem) {
  const Section physics(reading, "physics");
  physics.choose(problem.equations, "equations", "what is solved", false);
  const bool has_scalars =
      !reading.deck.tables_in("scalars").empty() ||
      !std::ranges::all_of(describe_equations(problem).fields, &FieldDescription::is_vector);
  physics.only_if(has_scalars, "equations", "theta or a passive scalar")
      .if_given(damping_of(problem.equations).hyperdiffusivity, "hyperdiffusivity",
                "takes the place of hyperviscosity for scalars")
      .at_least(0);
  read_scalars(reading, problem.scalars);
}

}  // namespace whorl
