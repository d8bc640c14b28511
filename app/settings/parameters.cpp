#include "app/settings/parameters.hpp"

#include <cmath>

#include "core/error.hpp"
#include "formula/language_names.hpp"
#include "formula/limits.hpp"
#include "formula/translator.hpp"

namespace whorl {
namespace {

/// Returns the parameters as definitions, since each may be a formula of the others.
formula::Vocabulary as_written(Reading& reading, const std::vector<std::string>& names) {
  formula::Vocabulary written;
  for (const std::string& name : names) {
    const std::string key = "parameters." + name;
    if (const std::string objection = formula::objection_to_name(name); !objection.empty()) {
      reading.blame(key, fmt::format("a parameter cannot be called {}: {}", name, objection));
      continue;
    }
    const Value& value = reading.deck.find(key)->value;
    const auto* text = value.as<std::string>();
    const bool is_number = value.as<double>() != nullptr || value.as<Index>() != nullptr;
    written.names[name] =
        formula::Definition{text != nullptr ? *text
                            : is_number     ? to_text(value)
                                            : "",
                            key, formula::Context::number, formula::FieldKind::scalar};
  }
  return written;
}

/// This reports only circles. Other mistakes come to light when each key is read as a number.
void work_out_parameters(Reading& reading, const formula::Vocabulary& written) {
  formula::Graph graph;
  formula::Translator translator(graph, written, formula::Translator::Parameters::as_numbers);
  for (const auto& [name, definition] : written.names) {
    const auto components = translator.definition(name);
    formula::Meaning& meaning = reading.names.parameters.names[name] = formula::Faulty{};
    if (components && std::isfinite(graph[components->front()].number)) {
      meaning = formula::Constant{graph[components->front()].number, name};
    }
  }
  for (const formula::Complaint& complaint : translator.complaints()) {
    if (complaint.is_circle) reading.blame(complaint.key, complaint.key + ": " + complaint.message);
  }
}

}  // namespace

std::vector<std::string> names_in_table(const Reading& reading, const std::string& table,
                                        std::size_t most) {
  std::vector<std::string> names = reading.deck.keys_in(table);
  if (names.size() <= most) return names;
  throw BadInput("{}: [{}] can have up to {} names", reading.deck.origin(*reading.deck.find(table)),
                 table, most);
}

void read_parameters(Reading& reading) {
  const std::vector<std::string> names =
      names_in_table(reading, "parameters", formula::limits::parameters);
  work_out_parameters(reading, as_written(reading, names));

  const char* meaning = "a named number, for any formula or quoted number; it may use other ones";
  std::optional<double> value;
  for (const std::string& name : names) {
    Section(reading, "parameters").if_given(value, name, meaning);
  }
  if (names.empty()) {
    Section(reading, "parameters", {"parameters", "", false}).if_given(value, "NAME", meaning);
  }
}

void note_unused_names(Reading& reading) {
  for (const std::string table : {"parameters", "define"}) {
    for (const std::string& name : reading.deck.keys_in(table)) {
      const DeckNames& names = reading.names;
      if (names.used.contains(name) || names.used_by_definitions.contains(name)) continue;
      reading.notices.push_back(
          fmt::format("{}.{} has no effect, because no formula uses it", table, name));
    }
  }
}

}  // namespace whorl
