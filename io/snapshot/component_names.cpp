// This file groups components into fields by their names.
#include "io/snapshot/component_names.hpp"

#include <algorithm>

namespace whorl {

std::map<std::string, std::vector<std::string>> fields_among(
    const std::vector<std::string>& components) {
  const auto is_present = [&](const std::string& name) {
    return std::ranges::count(components, name) > 0;
  };
  std::map<std::string, std::vector<std::string>> fields;
  for (const std::string& component : components) {
    const std::string stem = component.substr(0, component.size() - 1);
    const std::string name = stem.ends_with('_') ? stem.substr(0, stem.size() - 1) : stem;
    const std::vector<std::string> parts{stem + "x", stem + "y", stem + "z"};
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
