// This file reads the deck's [fields], [define] and [terms] as text.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formula/system.hpp"
#include "io/deck/keys.hpp"

namespace whorl {

struct DeckField {
  std::string name;
  formula::FieldKind kind = formula::FieldKind::scalar;
  std::optional<std::string> rate{};  ///< nothing if the key is missing or faulty
};

struct EquationKeys {
  std::vector<DeckField> fields;  ///< in the order of their names
  /// By name. The formula is missing if the key is faulty.
  std::map<std::string, std::optional<std::string>> definitions, terms;
};

EquationKeys read_equation_keys(Reading& reading);

}  // namespace whorl
