#include "app/settings/equation_settings.hpp"

#include "app/settings/equation_names.hpp"
#include "app/settings/field_names.hpp"
#include "app/settings/les_formulas.hpp"
#include "app/settings/shear_settings.hpp"
#include "core/format.hpp"
#include "formula/translator.hpp"

namespace whorl {
namespace {

/// Returns a formula on one line, as `whorl check` shows it.
std::string on_one_line(const std::string& text) {
  std::string line;
  for (const char c : trimmed(text)) {
    const bool is_space = static_cast<unsigned char>(c) <= ' ';
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : c;
  }
  return line;
}

std::string without_quoting(std::string text) {
  constexpr std::string_view table = "`physics.";
  for (auto at = text.find(table); at != std::string::npos; at = text.find(table)) {
    text.erase(at, table.size());
  }
  std::erase(text, '`');
  return text;
}

/// Every formula becomes a definition, so that one translator finds the order among them, and any
/// circle. The rate of a deck's field is called fields.NAME.rate, and that of a built-in one
/// rate.NAME.
class SystemBuilder {
 public:
  SystemBuilder(Reading& reading, const Settings& settings, std::optional<std::string> speed)
      : reading_(reading),
        problem_(settings.problem),
        les_(settings.les),
        is_custom_(settings.is_custom),
        speed_(std::move(speed)),
        keys_(read_equation_keys(reading)),
        names_(reading, settings.problem.grid) {}

  std::optional<formula::System> build() {
    add_built_in_fields();
    add_deck_fields();
    add_terms();
    add_derived_formulas();
    names_.add_parameters_and_definitions(keys_);

    formula::System system;
    formula::Translator translator(system.graph, reading_.names.all,
                                   formula::Translator::Parameters::as_variables);
    const bool is_needed = needs_system();
    if (is_needed) fill(system, translator);
    reading_.names.used.insert(translator.used_names().begin(), translator.used_names().end());
    check_definitions(translator);
    system.parameters = translator.parameters();
    return is_needed ? std::optional(std::move(system)) : std::nullopt;
  }

 private:
  bool needs_system() {
    const char* key = !keys_.fields.empty()  ? "fields"
                      : !keys_.terms.empty() ? "terms"
                      : speed_               ? "physics.speed"
                      : les_.is_on()         ? "les.model"
                                             : nullptr;
    if (key == nullptr || has_formulas_) return is_custom_ || key != nullptr;
    reading_.blame(key,
                   fmt::format("{} cannot be added to physics.equations = \"{}\", which exists "
                               "only in C++; write that set in [fields], with \"custom\"",
                               key, describe_equations(problem_.equations, {}).name));
    return false;
  }

  void add_built_in_fields() {
    using enum formula::FieldKind;
    bool is_incompressible = true;
    if (is_custom_) {
      const auto u = std::ranges::find(keys_.fields, "u", &DeckField::name);
      is_incompressible = u != keys_.fields.end() && u->kind == solenoidal;
      if (is_incompressible || (u != keys_.fields.end() && u->kind == vector)) {
        written_.signal_rate = cells_crossed_by("u");
      } else if (!problem_.scalars.empty()) {
        reading_.blame("scalars",
                       "a passive scalar needs a vector field u to carry it; without "
                       "one, give the scalar a rate in [fields]");
        can_carry_ = false;
      }
    } else {
      const std::optional<WrittenEquations> set = write_equations(problem_.equations);
      has_formulas_ = set.has_value();
      written_ = set.value_or(WrittenEquations{});
      for (const FieldDescription& field : describe_equations(problem_.equations, {}).fields) {
        names_.add_field(field.name, field.is_vector() ? solenoidal : scalar, true);
      }
    }
    for (const NamedScalar& passive : problem_.scalars) {
      if (!objection_to_scalar(passive.name, reading_.deck).empty()) continue;
      names_.add_field(passive.name, scalar, true);
      if (can_carry_) write_scalar(written_, passive, is_incompressible);
    }
    if (les_.is_on() && has_formulas_) add_subgrid_model();
    for (const WrittenEquation& equation : written_.equations) {
      names_.add_built_in("rate." + equation.name, equation.rate, equation.kind);
      names_.add_built_in("exchange." + equation.name, equation.exchange, equation.kind);
      texts_[equation.name] = without_quoting(equation.rate);
      if (equation.subgrid.empty()) continue;
      names_.add_built_in("subgrid." + equation.name, equation.subgrid, equation.kind);
      texts_[equation.name] += " + " + without_quoting(equation.subgrid);
    }
  }

  void add_subgrid_model() {
    write_subgrid_model(written_, les_, problem_.grid);
    for (const std::string& name : les_.quantities()) {
      names_.add_built_in(name, "`physics." + name + "`");
    }
  }

  void add_deck_fields() {
    if (is_custom_ && keys_.fields.empty()) {
      reading_.blame("physics.equations",
                     "physics.equations = \"custom\" has no field of its own; add a table "
                     "[fields.NAME] with a rate");
    }
    for (const auto& [name, kind, rate] : keys_.fields) {
      std::string objection = objection_to_field(name, kind, reading_.deck, is_custom_);
      if (objection.empty()) objection = names_.add_field(name, kind, false);
      if (!objection.empty()) {
        reading_.blame("fields." + name,
                       fmt::format("a field cannot be called {}: {}", name, objection));
        continue;
      }
      names_.add_key("fields." + name + ".rate", rate, kind);
      texts_[name] = on_one_line(rate.value_or(""));
    }
  }

  void add_terms() {
    for (const auto& [name, text] : keys_.terms) {
      const std::string key = "terms." + name;
      const formula::Equation* field = names_.find_field(name);
      if (field != nullptr && field->is_built_in) {
        names_.add_key(key, text, field->kind);
        const std::string line = on_one_line(text.value_or(""));
        texts_[name] += " + (" + line + ")";
      } else if (reading_.deck.find("fields." + name) != nullptr) {
        reading_.blame(key, fmt::format("{} belongs in fields.{}.rate, which is the whole of that "
                                        "field's time derivative",
                                        key, name));
      } else {
        std::vector<std::string> known;
        for (const formula::Equation& each : names_.equations()) {
          if (each.is_built_in) known.push_back(each.name);
        }
        reading_.blame(key, fmt::format("there is no field {}; [terms] adds to {}", name,
                                        known.empty() ? "built-in fields" : listed(known, "or")));
      }
    }
  }

  void add_derived_formulas() {
    std::string force;
    if (is_custom_) {
      force = "`fields.u.rate`";
    } else if (has_formulas_) {
      force =
          written_.equations.front().undamped + (keys_.terms.contains("u") ? " + `terms.u`" : "");
    }
    names_.add_constants(written_);
    names_.add_quantities(written_, force);

    std::string crossing = written_.signal_rate;
    if (speed_) {
      names_.add_key("physics.speed", speed_, formula::FieldKind::scalar);
      crossing += " + abs(speed) * (per_dx + per_dy + per_dz)";
    }
    names_.add_built_in("time.crossing_rate", crossing, formula::FieldKind::scalar);
  }

  bool is_defined(const std::string& name) const {
    return std::get_if<formula::Definition>(reading_.names.all.find(name)) != nullptr;
  }

  void fill(formula::System& system, formula::Translator& translator) {
    const auto components = [&](const std::string& name, int count) {
      const std::vector<formula::Node> zeros(count);
      return is_defined(name) ? translator.definition(name).value_or(zeros) : zeros;
    };
    system.equations = names_.equations();
    for (formula::Equation& equation : system.equations) {
      const std::string& name = equation.name;
      const int size = equation.size();
      equation.text = texts_[name];
      equation.rate =
          components(equation.is_built_in ? "rate." + name : "fields." + name + ".rate", size);
      if (!equation.is_built_in) continue;
      equation.exchange = components("exchange." + name, size);
      if (keys_.terms.contains(name)) equation.terms = components("terms." + name, size);
      if (les_.is_on()) equation.subgrid = components("subgrid." + name, size);
    }
    if (!written_.held.empty()) {
      system.held = {written_.held, components("physics." + written_.held, 1).front()};
    }
    system.crossing_rate = components("time.crossing_rate", 1).front();
    const formula::Equation* u = names_.find_field("u");
    if (u != nullptr && u->kind == formula::FieldKind::solenoidal) {
      system.pressure = components("pressure", 1).front();
    }
  }

  /// Also those that nothing uses are checked.
  void check_definitions(formula::Translator& translator) {
    for (const auto& [name, text] : keys_.definitions) {
      if (is_defined(name)) translator.definition(name);
    }
    for (const auto& [key, message, is_circle] : translator.complaints()) {
      const std::string blamed = key.empty() ? "physics.equations" : key;
      reading_.blame(blamed, blamed + ": " + message);
    }
    reading_.names.used_by_definitions = translator.used_names();
  }

  Reading& reading_;
  const Problem& problem_;
  const LesSettings& les_;
  bool is_custom_;
  std::optional<std::string> speed_;
  EquationKeys keys_;
  EquationNames names_;
  WrittenEquations written_;
  std::map<std::string, std::string> texts_;  ///< of each field's right-hand side
  bool has_formulas_ = true;                  ///< whether the built-in set has been written out
  bool can_carry_ = true;                     ///< whether there is a velocity for passive scalars
};

}  // namespace

void read_equations(Reading& reading, Settings& settings, const std::optional<std::string>& speed) {
  settings.system = SystemBuilder(reading, settings, speed).build();
  if (settings.system && settings.problem.grid.is_sheared()) {
    note_rates_along_x(reading, *settings.system);
  }
}

}  // namespace whorl
