#include "app/settings/equation_keys.hpp"

#include "app/settings/parameters.hpp"
#include "formula/limits.hpp"

namespace whorl {
namespace {

void read_deck_field(const Section& section, DeckField& field) {
  using enum formula::FieldKind;
  section.optional(field.kind, "kind",
                   "what this further field is; a solenoidal one is kept free of divergence",
                   Choice<formula::FieldKind>{{{"scalar", scalar},
                                               {"complex", complex},
                                               {"vector", vector},
                                               {"solenoidal", solenoidal}}});
  section.if_given(field.rate, "rate", "the whole of its time derivative", FormulaText{})
      .required_if(true);
}

/// Reads a table of which each key is a name, and each value a formula.
std::map<std::string, std::optional<std::string>> read_named_formulas(Reading& reading,
                                                                      const std::string& table,
                                                                      const char* meaning) {
  std::map<std::string, std::optional<std::string>> formulas;
  for (const std::string& name : names_in_table(reading, table, formula::limits::definitions)) {
    Section(reading, table).if_given(formulas[name], name, meaning, FormulaText{});
  }
  if (std::optional<std::string> example; formulas.empty()) {
    Section(reading, table, {table, "", false}).if_given(example, "NAME", meaning, FormulaText{});
  }
  return formulas;
}

}  // namespace

EquationKeys read_equation_keys(Reading& reading) {
  EquationKeys keys;
  for (const std::string& name : names_in_table(reading, "fields", formula::limits::fields)) {
    if (reading.deck.tables("fields." + name).empty()) continue;  // it is reported as unknown
    read_deck_field({reading, "fields." + name}, keys.fields.emplace_back(DeckField{name}));
  }
  if (DeckField example; keys.fields.empty()) {
    read_deck_field({reading, "fields.NAME", {"fields", "", false}}, example);
  }
  keys.definitions = read_named_formulas(
      reading, "define", "a named formula, for rates, terms, initial fields and forces");
  keys.terms = read_named_formulas(
      reading, "terms", "what is added to the time derivative of u, b, theta or a passive scalar");
  return keys;
}

}  // namespace whorl
