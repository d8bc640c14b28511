// This file checks the ranges of deck keys, reports mistakes, and writes out the full deck.
#include "io/deck/keys.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "io/deck/stray_keys.hpp"

namespace whorl {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

/// Returns a value's text for a message, shortened if it is long.
std::string excerpt(const Value& value) {
  constexpr std::size_t longest = 80;
  const std::string text = to_text(value);
  return text.size() <= longest ? text : text.substr(0, longest) + "...";
}

std::string header(const std::string& table) {
  const std::size_t dot = table.rfind('.');
  if (is_position(table.substr(dot + 1))) return "[[" + table.substr(0, dot) + "]]";
  return "[" + table + "]";
}

void attach_names(Value& value, DeckNames& names) {
  value.names = &names;
  if (auto* list = std::get_if<Value::List>(&value.data)) {
    for (Value& item : *list) attach_names(item, names);
  }
}

bool is_unusable(const Declaration& declaration) {
  return declaration.condition.holds &&
         (declaration.faulty || (declaration.required && !declaration.value));
}

std::string text_of_deck(const Reading& reading, bool keeps_formulas) {
  std::string text;
  std::string table;
  for (const Declaration& declaration : reading.declarations) {
    if (!declaration.condition.holds || !declaration.value) continue;
    if (declaration.table != table) {
      table = declaration.table;
      text += (text.empty() ? "" : "\n") + header(table) + "\n";
    }
    text += declaration.name + " = ";
    if (keeps_formulas && declaration.uses_parameters) {
      text += to_text(reading.deck.find(declaration.key())->value) + "  # = ";
    }
    text += to_text(*declaration.value) + "\n";
  }
  return text;
}

}  // namespace

Value Reading::value_of(const std::string& key) {
  Value value = deck.find(key)->value;
  attach_names(value, names);
  return value;
}

void Reading::blame(std::string key, const std::string& message) {
  while (deck.find(key) == nullptr && key.find('.') != std::string::npos) key.erase(key.rfind('.'));
  const Entry* entry = deck.find(key);
  const bool has_line = entry != nullptr && !entry->is_override();
  mistakes.push_back({has_line ? entry->line : std::numeric_limits<int>::max(),
                      (entry != nullptr ? deck.origin(*entry) : deck.name()) + ": " + message});
}

bool Reading::is_sound(const std::string& table) const {
  return std::ranges::none_of(declarations, [&](const Declaration& declaration) {
    return declaration.table == table && is_unusable(declaration);
  });
}

bool Reading::is_free_of_mistakes() const {
  return mistakes.empty() && consequences.empty() &&
         std::ranges::none_of(declarations, is_unusable);
}

void Reading::finish() {
  const std::set<std::string> suggested = report_stray_keys(*this);
  for (const Declaration& declaration : declarations) {
    const std::string key = declaration.key();
    if (declaration.required && declaration.condition.holds && deck.find(key) == nullptr &&
        !suggested.contains(key)) {
      blame(key,
            fmt::format("{} is required: {} ({})", key, declaration.meaning, declaration.type));
    }
  }
  for (const std::string& message : deck.bad_overrides()) {
    mistakes.push_back({std::numeric_limits<int>::max(), "command line: " + message});
  }
  if (mistakes.empty() && !consequences.empty()) {
    const auto& [key, detail] = consequences.front();
    blame(key, key + ": " + detail);
  }
  if (mistakes.empty()) return;

  std::ranges::stable_sort(mistakes, {}, &Remark::line);
  if (mistakes.size() == 1) throw BadInput("{}", mistakes.front().text);
  const bool has_more = mistakes.size() > most_mistakes;
  if (has_more) mistakes.resize(most_mistakes);
  std::string report =
      (has_more ? "more than " : "") + counted(std::ssize(mistakes), "mistake") + ":";
  for (const Remark& mistake : mistakes) report += "\n" + mistake.text;
  throw BadInput("{}", report);
}

std::string Reading::full_deck() const { return text_of_deck(*this, true); }

std::string Reading::evaluated_deck() const { return text_of_deck(*this, false); }

void Bounds::above(double bound) const {
  declaration_->form.above = bound;
  require(fmt::format("above {}", bound), std::nextafter(bound, unbounded), unbounded);
}

void Bounds::at_least(double least) const {
  declaration_->form.least = least;
  require(fmt::format("at least {}", least), least, unbounded);
}

void Bounds::between(double least, double most) const {
  declaration_->form.least = least;
  declaration_->form.most = most;
  require(fmt::format("from {} to {}", least, most), least, most);
}

void Bounds::require(const std::string& range, double least, double most) const {
  declaration_->range = range;
  const Entry* entry = reading_->deck.find(declaration_->key());
  if (entry == nullptr || !declaration_->condition.holds || declaration_->faulty) return;

  const Value value = reading_->value_of(declaration_->key());
  const auto* list = value.as<Value::List>();
  const auto inside = [&](const Value& item) {
    const double number = Codec<double>::read(item);
    return least <= number && number <= most;
  };
  if (list != nullptr ? std::ranges::all_of(*list, inside) : inside(value)) return;
  declaration_->faulty = true;
  const std::string evaluated =
      declaration_->uses_parameters ? ", which is " + excerpt(*declaration_->value) : "";
  reading_->blame(declaration_->key(), fmt::format("{} must be {}, not {}{}", declaration_->key(),
                                                   range, excerpt(value), evaluated));
}

Section Section::only_if(bool holds, const std::string& selector, const std::string& text) const {
  return {*reading_,
          table_,
          {applies() ? table_ + "." + selector : condition_.selector, text, holds && applies()}};
}

std::vector<Section> Section::tables(const std::string& name) const {
  const std::string key = table_ + "." + name;
  std::vector<Section> sections;
  for (const std::string& table : reading_->deck.tables(key)) {
    sections.emplace_back(*reading_, table, condition_);
  }
  // An absent table still has its keys declared, for `whorl keys` and for spelling suggestions.
  if (sections.empty()) sections.emplace_back(*reading_, key, Condition{key, "", false});
  return sections;
}

void Section::blame(const std::string& name, const std::string& message) const {
  reading_->blame(table_ + "." + name, message);
}

Declaration& Section::declare(const std::string& name, const std::string& type, ValueForm form,
                              const std::string& meaning) const {
  Declaration& declaration = reading_->declarations.emplace_back(
      Declaration{table_, name, type, meaning, std::move(form)});
  declaration.condition = condition_;
  return declaration;
}

void Section::reject(Declaration& declaration, const Mismatch& mismatch) const {
  const std::string detail = mismatch.what();
  declaration.faulty = true;
  if (mismatch.is_consequence) {
    reading_->consequences.push_back({declaration.key(), detail});
    return;
  }
  blame(declaration.name,
        fmt::format("{} must be {}, not {}{}", declaration.key(), declaration.type,
                    excerpt(find(declaration.name)->value), detail.empty() ? "" : ": " + detail));
}

}  // namespace whorl
