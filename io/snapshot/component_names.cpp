// This file groups components into fields by their names.
#include "io/snapshot/component_names.hpp"

#include <algorithm>

namespace whorl {
namespace {

/// Returns the vector or complex field that a component of this name would belong to, with all of
/// its components.
std::pair<std::string, std::vector<std::string>> possible_field(const std::string& component) {
  if (component.ends_with("_re") || component.ends_with("_im")) {
    const std::string name = component.substr(0, component.size() - 3);
    return {name, {name + "_re", name + "_im"}};
  }
  const std::string stem = component.substr(0, component.size() - 1);
  return {stem.ends_with('_') ? stem.substr(0, stem.size() - 1) : stem,
          {stem + "x", stem + "y", stem + "z"}};
}

}  // namespace

std::map<std::string, std::vector<std::string>> fields_among(
    const std::vector<std::string>& components) {
  const auto is_present = [&](const std::string& name) {
    return std::ranges::count(components, name) > 0;
  };
  std::map<std::string, std::vector<std::string>> fields;
  for (const std::string& component : components) {
    const auto [name, parts] = possible_field(component);
    const bool is_part = !name.empty() && !is_present(name) &&
                         std::ranges::count(parts, component) > 0 &&
                         std::ranges::all_of(parts, is_present) &&
                         (!fields.contains(name) || fields.at(name) == parts);
    fields[is_part ? name : component] = is_part ? parts : std::vector{component};
  }
  return fields;
}

std::vector<std::string> components_of_vector(const std::string& field) {
  const std::string stem = field.size() == 1 ? field : field + "_";
  return {stem + "x", stem + "y", stem + "z"};
}

}  // namespace whorl
