#include "app/settings/equation_names.hpp"

#include "app/settings/field_names.hpp"
#include "core/format.hpp"
#include "formula/language_names.hpp"

namespace whorl {

EquationNames::EquationNames(Reading& reading, const Grid& grid)
    : reading_(reading), vocabulary_(reading.names.all) {
  if (reading.is_sound("grid")) vocabulary_.grid = grid;
}

const formula::Equation* EquationNames::find_field(const std::string& name) const {
  const auto found = std::ranges::find(equations_, name, &formula::Equation::name);
  return found != equations_.end() ? &*found : nullptr;
}

std::string EquationNames::holder_of(const std::string& name) const {
  const formula::Meaning* meaning = vocabulary_.find(name);
  if (meaning == nullptr) return {};
  if (find_field(name) != nullptr) return "a field";
  if (reading_.deck.find("parameters." + name) != nullptr &&
      !std::holds_alternative<formula::Definition>(*meaning)) {
    return "a parameter";
  }
  return "a component of a field, or a quantity of the snapshots";
}

void EquationNames::add_built_in(const std::string& name, const std::string& text,
                                 std::optional<formula::FieldKind> kind) {
  vocabulary_.names.try_emplace(name,
                                formula::Definition{text, "", formula::Context::definition, kind});
}

void EquationNames::add_key(const std::string& key, const std::optional<std::string>& text,
                            formula::FieldKind kind) {
  formula::Meaning& meaning = vocabulary_.names[key] = formula::Faulty{};
  if (text) meaning = formula::Definition{*text, key, formula::Context::equation, kind};
}

std::string EquationNames::add_field(const std::string& name, formula::FieldKind kind,
                                     bool is_built_in) {
  const std::vector<std::string> components = component_names_of(name, kind);
  std::vector<std::string> wanted = components;
  wanted.push_back(name);
  for (const std::string& each : wanted) {
    const bool is_scalar = !is_built_in && reading_.deck.find("scalars." + each) != nullptr;
    if (const std::string holder = is_scalar ? "a passive scalar" : holder_of(each);
        !holder.empty()) {
      return fmt::format("{} is already {}", each, holder);
    }
  }

  const int first =
      equations_.empty() ? 0 : equations_.back().first_component + equations_.back().size();
  equations_.push_back({name, kind, first, is_built_in, {}});
  vocabulary_.names[name] = formula::EvolvedField{kind, first};
  if (kind == formula::FieldKind::complex) {
    add_built_in(components[0], "re(`" + name + "`)");
    add_built_in(components[1], "im(`" + name + "`)");
  } else if (kind != formula::FieldKind::scalar) {
    for (const std::string& each : components) add_built_in(each, "`" + name + "`." + each.back());
  }
  return {};
}

/// A coefficient of zero is a plain number, so that its terms drop out.
void EquationNames::add_coefficient(const std::string& key, double value) {
  const std::string_view table = "physics.";
  const std::string shown = key.substr(key.starts_with(table) ? table.size() : 0);
  vocabulary_.names[key] = formula::Constant{value, value != 0 ? shown : ""};
}

void EquationNames::add_constants(const WrittenEquations& written) {
  for (const auto& [key, values] : written.coefficients) {
    if (values.size() == 1) {
      add_coefficient(key, values[0]);
      continue;
    }
    for (int axis = 0; axis < 3; ++axis) add_coefficient(key + "." + "xyz"[axis], values[axis]);
    add_built_in(key, fmt::format("vector(`{0}.x`, `{0}.y`, `{0}.z`)", key));
  }
  for (const auto& [key, values] : written.exponents) {
    vocabulary_.names[key] = formula::Constant{values[0]};
  }
  for (const auto& [name, text] : written.definitions) add_built_in("physics." + name, text);
  const Grid& grid = vocabulary_.grid;
  for (int axis = 0; axis < 3; ++axis) {
    vocabulary_.names[fmt::format("physics.per_d{}", "xyz"[axis])] =
        formula::Constant{grid.cells_per_length()[axis]};
  }
  add_coefficient("physics.shear", grid.shear);
  vocabulary_.names["physics.largest_k2"] = formula::Constant{grid.largest_k2()};
}

void EquationNames::add_curl(const std::string& field, const std::string& name) {
  const formula::Equation* found = find_field(field);
  if (found == nullptr || found->size() != 3) return;
  add_built_in(name, "curl(" + field + ")");
  for (const char axis : {'x', 'y', 'z'}) add_built_in(name + "_" + axis, name + "." + axis);
}

void EquationNames::add_quantities(const WrittenEquations& written, const std::string& force) {
  add_curl("u", "vorticity");
  add_curl("b", "current");
  const formula::Equation* u = find_field("u");
  if (u == nullptr || !u->is_velocity()) return;
  add_built_in("q", "-trace(dot(grad(u), grad(u))) / 2");
  if (written.coefficients.contains("physics.viscosity")) {
    add_built_in("dissipation", "viscosity * abs2(grad(u) + transpose(grad(u))) / 2");
  }
  if (u->kind == formula::FieldKind::solenoidal && !force.empty()) {
    const char* of_shear = vocabulary_.grid.is_sheared() ? " - 2 * shear * ddx(u.z)" : "";
    add_built_in("pressure", fmt::format("inv_lap(div({}){}) - filter({}, k^2 > 0)", force,
                                         of_shear, written.magnetic_pressure));
  }
}

void EquationNames::add_parameters_and_definitions(const EquationKeys& keys) {
  const auto add = [&](const char* table, const char* noun, const std::string& name,
                       const formula::Meaning& meaning) {
    std::string objection = formula::objection_to_name(name);
    if (const std::string holder = holder_of(name); objection.empty() && !holder.empty()) {
      objection = "that is already " + holder;
    }
    if (objection.empty()) {
      vocabulary_.names[name] = meaning;
    } else {
      reading_.blame(fmt::format("{}.{}", table, name),
                     fmt::format("a {} cannot be called {}: {}", noun, name, objection));
    }
  };
  for (const auto& [name, meaning] : reading_.names.parameters.names) {
    add("parameters", "parameter", name, meaning);
  }
  for (const auto& [name, text] : keys.definitions) {
    add("define", "definition", name,
        text ? formula::Meaning{formula::Definition{*text, "define." + name}} : formula::Faulty{});
  }
}

}  // namespace whorl
