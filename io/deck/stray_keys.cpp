// This file finds the keys of a deck that nothing has read, and suggests what the user meant.
#include "io/deck/stray_keys.hpp"

#include <algorithm>
#include <limits>

#include "core/format.hpp"
#include "core/spelling.hpp"

namespace whorl {
namespace {

std::string last_part(const std::string& key) { return key.substr(key.rfind('.') + 1); }

/// Returns whether the user typed a key's symbol in place of its name, such as nu for viscosity.
/// The symbol is taken to be the first or the last word of the key's meaning.
bool is_symbol_for(const std::string& typed, const Declaration& declaration) {
  std::string meaning = lower_case(declaration.meaning.substr(0, declaration.meaning.find(';')));
  std::erase(meaning, '^');
  return typed == declaration.table + "." + meaning.substr(0, meaning.find(' ')) ||
         typed == declaration.table + "." + meaning.substr(meaning.rfind(' ') + 1);
}

/// Returns how far a typed key is from a declared one. A key that lacks its last parts, or that is
/// in the wrong table, counts as close.
int distance(const std::string& typed, const Declaration& declaration) {
  const std::string key = declaration.key();
  if (is_within(key, typed) || is_symbol_for(typed, declaration)) return 1;
  return std::min(edit_distance(typed, key),
                  2 + 2 * edit_distance(last_part(typed), last_part(key)));
}

struct Suggestion {
  std::string key;
  int distance = std::numeric_limits<int>::max();

  /// A short key must match more closely, since a few edits turn a short word into any other.
  bool is_likely_for(const std::string& typed) const {
    return distance <= std::clamp(static_cast<int>(last_part(typed).size()), 2, 4);
  }
};

Suggestion nearest(const Reading& reading, const std::string& typed) {
  Suggestion best;
  for (const Declaration& declaration : reading.declarations) {
    const int penalty = declaration.condition.holds ? 0 : 1;
    const int far = distance(lower_case(typed), declaration) + penalty;
    const auto spelling = [&](const std::string& key) {
      // Whoever gives a value to a whole output means its cadence.
      return key == typed + ".every" ? 0 : edit_distance(lower_case(typed), key);
    };
    if (far < best.distance ||
        (far == best.distance && spelling(declaration.key()) < spelling(best.key))) {
      best = {declaration.key(), far};
    }
  }
  return best;
}

/// Returns the declaration of `key` that applies, or else one that does not, or else null.
/// If the table's kind has the key, and only a further condition fails, that is the one returned.
const Declaration* declaration_of(const Reading& reading, const std::string& key) {
  const Declaration* found = nullptr;
  for (const Declaration& declaration : reading.declarations) {
    if (!key.starts_with(declaration.table) || !key.ends_with(declaration.name) ||
        declaration.key() != key) {
      continue;
    }
    const bool is_closer = found != nullptr && !found->condition.holds &&
                           found->condition.selector.ends_with(".kind") &&
                           !declaration.condition.selector.ends_with(".kind");
    if (found == nullptr || declaration.condition.holds || is_closer) found = &declaration;
  }
  return found;
}

bool holds_declared_keys(const Reading& reading, const std::string& table) {
  return std::ranges::any_of(reading.declarations, [&](const Declaration& declaration) {
    return is_within(declaration.key(), table);
  });
}

/// Returns whether an undeclared entry should be reported. A table that has keys is not reported
/// itself, because its keys are checked one by one.
bool speaks_for_itself(const Reading& reading, const std::string& key, const Entry& entry) {
  if (entry.value.as<Value::Table>() == nullptr) return true;
  return !reading.deck.has_keys_in(key) && !holds_declared_keys(reading, key);
}

void report_inapplicable(Reading& reading, const Declaration& declaration, const Entry& entry) {
  const std::string& selector_key = declaration.condition.selector;
  const Declaration* selector = declaration_of(reading, selector_key);
  // If the selecting key is itself missing or invalid, it is unknown whether this key applies.
  if (selector == nullptr || selector->faulty || !selector->value) return;

  const std::string reason =
      fmt::format("does not apply with {} = {}", selector_key, to_text(*selector->value));
  const Entry* choice = reading.deck.find(selector_key);
  const bool is_overruled = entry.line == Entry::inherited ||
                            (choice != nullptr && choice->is_override() && !entry.is_override());
  if (is_overruled) {
    reading.notices.push_back(fmt::format("dropped {}, which {}", declaration.key(), reason));
  } else {
    auto advice = reading.advice.find(declaration.key());
    if (advice == reading.advice.end()) advice = reading.advice.find(declaration.table);
    reading.blame(declaration.key(),
                  declaration.key() + " " + reason +
                      (advice != reading.advice.end() ? "; " + advice->second : ""));
  }
}

}  // namespace

std::set<std::string> report_stray_keys(Reading& reading) {
  std::set<std::string> suggested;
  const auto unknown = [&](const std::string& key) {
    const Suggestion suggestion = nearest(reading, key);
    if (!suggestion.is_likely_for(key)) {
      return fmt::format("unknown key {}; the nearest is {}, and `whorl keys` lists them all", key,
                         suggestion.key);
    }
    suggested.insert(suggestion.key);
    return fmt::format("unknown key {}; did you mean {}?", key, suggestion.key);
  };

  for (const auto& [key, entry] : reading.deck.entries()) {
    if (reading.mistakes.size() > Reading::most_mistakes) break;
    if (const Declaration* declaration = declaration_of(reading, key)) {
      if (!declaration->condition.holds) report_inapplicable(reading, *declaration, entry);
    } else if (speaks_for_itself(reading, key, entry)) {
      reading.blame(key, unknown(key));
    }
  }
  for (const std::string& key : reading.deck.idle_removals()) {
    if (reading.mistakes.size() <= Reading::most_mistakes && !holds_declared_keys(reading, key)) {
      reading.mistakes.push_back(
          {std::numeric_limits<int>::max(), "command line: " + unknown(key)});
    }
  }
  return suggested;
}

}  // namespace whorl
