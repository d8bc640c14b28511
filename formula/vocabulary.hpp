// A Vocabulary says what the names in formulas stand for, besides those of the language itself.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "core/grid.hpp"
#include "formula/system.hpp"

namespace whorl::formula {

/// Where a formula stands, which decides what it may depend on.
enum class Context {
  number,      ///< on parameters alone
  envelope,    ///< on t
  spectrum,    ///< on k
  position,    ///< on x, y and z
  equation,    ///< on anything, but on wavenumbers only in the factor of a filter
  definition,  ///< on anything; the formulas that use it are checked
};

struct Constant {
  double value;
  /// The name under which it is a parameter of a System. Without one it is always a plain number.
  std::string parameter{};
};

struct EvolvedField {
  FieldKind kind;
  int first_component;
};

/// A named formula.
struct Definition {
  std::string text;
  /// The deck's key that holds the text. It is empty if whorl itself has written the formula.
  std::string key{};
  Context context = Context::definition;
  std::optional<FieldKind> kind{};  ///< what its value must be, if that is fixed

  bool is_built_in() const { return key.empty(); }
};

/// Something whose mistake has been reported already.
struct Faulty {};

using Meaning = std::variant<Constant, EvolvedField, Definition, Faulty>;

/// A name with a dot in it is hidden from a deck's formulas. Built-in formulas reach it in
/// back-quotes, and they may write `physics.viscosity` as plain viscosity.
struct Vocabulary {
  Grid grid;
  std::map<std::string, Meaning, std::less<>> names;

  const Meaning* find(std::string_view name) const {
    const auto found = names.find(name);
    return found != names.end() ? &found->second : nullptr;
  }
};

}  // namespace whorl::formula
