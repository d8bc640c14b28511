// This file gathers all the names that a deck's formulas can use, and refuses those that clash.
#pragma once

#include "app/settings/built_in_formulas.hpp"
#include "app/settings/equation_keys.hpp"
#include "core/grid.hpp"

namespace whorl {

/// Fills in `reading.names.all`. Each name must be added after those that take precedence over it.
class EquationNames {
 public:
  EquationNames(Reading& reading, const Grid& grid);

  /// Adds the field after the others in the state, with names for its components. Returns why it
  /// cannot, or "" if it has.
  std::string add_field(const std::string& name, formula::FieldKind kind, bool is_built_in);
  void add_constants(const WrittenEquations& written);
  /// Adds what a snapshot can hold besides the fields. `force` is du/dt before its projection.
  void add_quantities(const WrittenEquations& written, const std::string& force);
  void add_parameters_and_definitions(const EquationKeys& keys);

  /// Adds a formula that whorl has written.
  void add_built_in(const std::string& name, const std::string& text,
                    std::optional<formula::FieldKind> kind = {});
  /// Adds the formula of a rate, a term or a speed, under the name of its key.
  void add_key(const std::string& key, const std::optional<std::string>& text,
               formula::FieldKind kind);

  /// The fields so far, without their rates.
  const std::vector<formula::Equation>& equations() const { return equations_; }
  const formula::Equation* find_field(const std::string& name) const;

 private:
  void add_coefficient(const std::string& key, double value);
  void add_curl(const std::string& field, const std::string& name);
  /// Returns what already has this name, or "" if nothing has.
  std::string holder_of(const std::string& name) const;

  Reading& reading_;
  formula::Vocabulary& vocabulary_;
  std::vector<formula::Equation> equations_;
};

}  // namespace whorl
