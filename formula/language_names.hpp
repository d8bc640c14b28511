// Lists the values that the language itself names, such as pi, x and kx.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "formula/dependencies.hpp"
#include "formula/functions.hpp"

namespace whorl::formula {

struct LanguageValue {
  std::string_view name;
  Dependency dependency;
  Tensor (*make)(Toolkit&, const Grid&, int axis);
  int axis = 0;
};

std::span<const LanguageValue> language_values();

/// Returns null if there is no such value. Each may also be written after an underscore, as in _pi,
/// which tells it from a passive scalar of the same name.
const LanguageValue* language_value(std::string_view name);

/// Returns why a deck cannot give this name to a parameter, a definition or a field, or "" if it
/// can.
std::string objection_to_name(std::string_view name);

}  // namespace whorl::formula
