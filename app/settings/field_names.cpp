#include "app/settings/field_names.hpp"

#include <cctype>
#include <set>

#include "core/format.hpp"
#include "formula/language_names.hpp"
#include "formula/limits.hpp"
#include "io/deck/toml.hpp"
#include "physics/equations.hpp"
#include "solver/diagnostics/diagnostics.hpp"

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

std::string clash_of_columns(const std::string& name, const Deck& deck) {
  for (const std::string_view ending : {"_density", "_variance", "_flux", "_white"}) {
    if (!name.ends_with(ending)) continue;
    const std::string stem = name.substr(0, name.size() - ending.size());
    if (taken_names().contains(stem) || deck.find("scalars." + stem) != nullptr ||
        deck.find("fields." + stem) != nullptr) {
      return "its columns would clash with those of " + stem;
    }
  }
  return {};
}

}  // namespace

std::vector<std::string> component_names_of(const std::string& name, formula::FieldKind kind) {
  if (kind == formula::FieldKind::scalar) return {name};
  if (kind == formula::FieldKind::complex) return {name + "_re", name + "_im"};
  return {name + "x", name + "y", name + "z"};
}

std::string objection_to_scalar(const std::string& name, const Deck& deck) {
  if (!is_bare_key(name) || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
      name.size() > formula::limits::name_length) {
    return "a name is a letter, and then up to 31 letters, digits, _ or -";
  }
  if (taken_names().contains(name)) return "whorl has another use for that name";
  return clash_of_columns(name, deck);
}

std::string objection_to_field(const std::string& name, formula::FieldKind kind, const Deck& deck,
                               bool is_custom) {
  if (std::string objection = formula::objection_to_name(name); !objection.empty()) {
    return objection;
  }
  if (name == "u" || name == "b" || name == "theta") {
    return is_custom ? "" : "that name is free only with physics.equations = \"custom\"";
  }
  const std::set<std::string> taken = taken_names();
  if (taken.contains(name)) return "whorl has another use for that name";
  for (const std::string& component : component_names_of(name, kind)) {
    if (taken.contains(component) || formula::language_value(component) != nullptr) {
      return "whorl has another use for the name of its component " + component;
    }
  }
  const std::string_view ending = "_magnitude";
  if (name.ends_with(ending) &&
      deck.find("fields." + name.substr(0, name.size() - ending.size())) != nullptr) {
    return "outputs have that name for the magnitude of another field";
  }
  return clash_of_columns(name, deck);
}

}  // namespace whorl
