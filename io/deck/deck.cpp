// This file applies the command line's overrides to a deck, and looks up its keys and tables.
#include "io/deck/deck.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/deck/limits.hpp"
#include "io/deck/toml.hpp"

namespace whorl {
namespace {

/// The key under which the right-hand side of an override is parsed.
constexpr std::string_view stand_in = "value";

std::optional<Entries> parse_value(std::string_view text) {
  try {
    Entries entries = parse_toml(fmt::format("{} = {}", stand_in, text), "");
    const auto belongs = [](const auto& entry) { return is_within(entry.first, stand_in); };
    if (std::ranges::all_of(entries, belongs)) return entries;
    return std::nullopt;
  } catch (const BadInput&) {
    return std::nullopt;
  }
}

/// Splits the text of a list at the commas that are not inside a formula's parentheses.
std::vector<std::string_view> list_items(std::string_view text) {
  std::vector<std::string_view> items;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    if (i == text.size() || (text[i] == ',' && depth == 0)) {
      items.push_back(trimmed(text.substr(start, i - start)));
      start = i + 1;
    } else if (text[i] == '(' || text[i] == ')') {
      depth += text[i] == '(' ? 1 : -1;
    }
  }
  return items;
}

/// Parses the value of an override. The shell removes quotes, so text that is not valid TOML is
/// taken as a string, both alone and as an item of a list.
Entries parse_override(std::string_view text) {
  if (auto entries = parse_value(text)) return *entries;
  const auto quoted = [](std::string_view word) { return to_text({std::string(word)}); };

  std::string repaired = quoted(text);
  if (text.starts_with('[') && text.ends_with(']')) {
    repaired = "[";
    for (const std::string_view item : list_items(text.substr(1, text.size() - 2))) {
      repaired += (parse_value(item) ? std::string(item) : quoted(item)) + ",";
    }
    repaired += "]";
  }
  if (auto entries = parse_value(repaired)) return *entries;
  throw BadInput("its value is not text in UTF-8, or exceeds the size limits of a deck");
}

}  // namespace

bool is_within(std::string_view key, std::string_view table) {
  return key.starts_with(table) && (key.size() == table.size() || key[table.size()] == '.');
}

bool is_within_any(std::string_view key, std::initializer_list<std::string_view> tables) {
  return std::ranges::any_of(tables, [&](std::string_view table) { return is_within(key, table); });
}

bool is_position(std::string_view part) {
  return !part.empty() && part.size() < 6 && (part == "0" || part.front() != '0') &&
         part.find_first_not_of("0123456789") == std::string_view::npos;
}

std::vector<Change> changes_between(const Deck& before, const Deck& after) {
  const auto value_in = [](const Deck& deck, const std::string& key) {
    const Entry* entry = deck.find(key);
    return entry == nullptr || entry->value.as<Value::Table>() != nullptr ? "unset"
                                                                          : to_text(entry->value);
  };
  Entries either = before.entries();
  either.insert(after.entries().begin(), after.entries().end());

  std::vector<Change> changes;
  for (const auto& [key, entry] : either) {
    const Change change{key, value_in(before, key), value_in(after, key)};
    if (change.before != change.after) changes.push_back(change);
  }
  return changes;
}

Deck::Deck(std::string_view text, const std::string& name,
           const std::vector<std::string>& overrides)
    : Deck(parse_toml(text, name), name, overrides) {}

Deck::Deck(Entries entries, std::string name, const std::vector<std::string>& overrides)
    : name_(std::move(name)), entries_(std::move(entries)) {
  for (const std::string& assignment : overrides) {
    if (entries_.size() > deck_limits::keys + deck_limits::tables) {
      throw BadInput("command line: a deck can have up to {} keys", deck_limits::keys);
    }
    try {
      apply(assignment);
    } catch (const BadInput& error) {
      bad_overrides_.push_back(fmt::format("cannot apply {:.200}: {}", assignment, error.what()));
    }
  }
}

bool Deck::has_keys_in(const std::string& table) const {
  const auto next = entries().lower_bound(table + ".");
  return next != entries().end() && is_within(next->first, table);
}

const Entry* Deck::find(const std::string& key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : &found->second;
}

std::string Deck::origin(const Entry& entry) const {
  if (entry.line == Entry::inherited) return "the stored deck";
  return entry.is_override() ? "command line" : fmt::format("{}:{}", name_, entry.line);
}

std::vector<std::string> Deck::positions(const std::string& key) const {
  std::vector<std::string> keys;
  for (const auto& [other, entry] : entries_) {
    if (other != key && is_within(other, key) && is_position(other.substr(key.size() + 1))) {
      keys.push_back(other);
    }
  }
  std::ranges::stable_sort(keys, {}, &std::string::size);
  return keys;
}

std::vector<std::string> Deck::tables(const std::string& key) const {
  const Entry* entry = find(key);
  if (entry == nullptr || entry->value.as<Value::Table>() == nullptr) return {};
  const std::vector<std::string> listed = positions(key);
  return listed.empty() ? std::vector{key} : listed;
}

std::vector<std::string> Deck::keys_in(const std::string& key) const {
  std::vector<std::string> names;
  for (const auto& [other, entry] : entries_) {
    if (other == key || !is_within(other, key)) continue;
    if (const std::string name = other.substr(key.size() + 1);
        name.find('.') == std::string::npos) {
      names.push_back(name);
    }
  }
  return names;
}

std::vector<std::string> Deck::tables_in(const std::string& key) const {
  std::vector<std::string> names = keys_in(key);
  std::erase_if(names, [&](const std::string& name) {
    return find(key + "." + name)->value.as<Value::Table>() == nullptr;
  });
  return names;
}

Entries Deck::extract(const std::string& key) {
  Entries taken;
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    const auto current = entry++;
    if (is_within(current->first, key)) taken.insert(entries_.extract(current));
  }
  return taken;
}

std::string Deck::resolve(const std::string& key) {
  const std::size_t dot = key.rfind('.');
  std::string part = key.substr(dot + 1);
  if (!is_bare_key(part)) throw BadInput("a key is words joined by dots, such as grid.n");
  if (dot == std::string::npos) return part;

  const std::string parent = resolve(key.substr(0, dot));
  const std::vector<std::string> siblings = tables(parent);
  const bool is_list = !siblings.empty() && siblings.front() != parent;
  if (is_list && !is_position(part)) {
    if (siblings.size() == 1) return siblings.front() + "." + part;
    throw BadInput("{} is a list of {} tables; say which, counting from 0: {}.{}", parent,
                   siblings.size(), siblings.front(), part);
  }
  if (!is_list && !siblings.empty() && is_position(part)) {  // make it a list of one table
    const Entries table = extract(parent);
    for (const auto& [old, entry] : table) {
      entries_[parent + ".0" + old.substr(parent.size())] = entry;
    }
    entries_[parent] = table.at(parent);
  }
  return parent + "." + part;
}

void Deck::apply(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) throw BadInput("an override is KEY=VALUE, such as grid.n=128");
  if (equals > deck_limits::key_length) {
    throw BadInput("a key can have up to {} characters", deck_limits::key_length);
  }
  const std::string key = resolve(std::string(trimmed(assignment.substr(0, equals))));
  const std::string text(trimmed(assignment.substr(equals + 1)));

  if (text.empty()) {
    const std::size_t dot = key.rfind('.');
    if (extract(key).empty()) {
      idle_removals_.push_back(key);
    } else if (is_position(key.substr(dot + 1)) && positions(key.substr(0, dot)).empty()) {
      extract(key.substr(0, dot));
    }
    return;
  }

  const Entries parsed = parse_override(text);
  extract(key);
  for (const auto& [name, entry] : parsed) {
    entries_[key + name.substr(stand_in.size())] = {entry.value};
  }
  entries_[key].value.spelling = text;
  for (auto dot = key.find('.'); dot != std::string::npos; dot = key.find('.', dot + 1)) {
    entries_.try_emplace(key.substr(0, dot));
  }
}

}  // namespace whorl
