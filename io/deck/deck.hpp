// A Deck holds the entries of an input file, with the command line's overrides applied. It does not
// know which keys are valid; keys.hpp deals with that.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/deck/value.hpp"

namespace whorl {

class Deck {
 public:
  /// Parses `text`, which messages refer to as `name`. Each override is KEY=VALUE, or KEY= to
  /// remove a key. Throws BadInput if the text is not TOML.
  Deck(std::string_view text, const std::string& name,
       const std::vector<std::string>& overrides = {});
  /// The same, for entries that have been parsed already.
  Deck(Entries entries, std::string name, const std::vector<std::string>& overrides = {});

  const std::string& name() const { return name_; }
  const Entries& entries() const { return entries_; }
  const Entry* find(const std::string& key) const;
  bool has_keys_in(const std::string& table) const;

  /// Returns the keys of the tables in the list `key`, in order, or just `key` if it is one table.
  std::vector<std::string> tables(const std::string& key) const;

  /// Returns the names of the tables that lie directly in the table `key`.
  std::vector<std::string> tables_in(const std::string& key) const;

  /// Returns the names of all keys that lie directly in the table `key`, be they tables or not.
  std::vector<std::string> keys_in(const std::string& key) const;

  /// Returns where an entry was given, as in "tg.toml:7" or "command line".
  std::string origin(const Entry& entry) const;

  /// Returns an error message for each override that could not be applied.
  const std::vector<std::string>& bad_overrides() const { return bad_overrides_; }
  /// Returns the keys that an override was to remove, but that the deck lacks. They may be
  /// misspelt.
  const std::vector<std::string>& idle_removals() const { return idle_removals_; }

 private:
  void apply(const std::string& assignment);
  /// Returns the entry that a key on the command line refers to. For example, initial.u.kind means
  /// initial.u.0.kind if initial.u is a list of one table.
  std::string resolve(const std::string& key);
  std::vector<std::string> positions(const std::string& key) const;
  /// Removes `key` and all the keys under it, and returns them.
  Entries extract(const std::string& key);

  std::string name_;
  Entries entries_;
  std::vector<std::string> bad_overrides_, idle_removals_;
};

struct Change {
  std::string key;
  std::string before, after;  ///< "unset" where a deck lacks the key
};

/// Returns the keys whose values differ between two decks.
std::vector<Change> changes_between(const Deck& before, const Deck& after);

/// Returns whether `key` is `table` itself, or lies under it.
bool is_within(std::string_view key, std::string_view table);
bool is_within_any(std::string_view key, std::initializer_list<std::string_view> tables);

/// Returns whether `part` of a dotted key is an index into a list of tables, like the 0 in
/// initial.u.0.
bool is_position(std::string_view part);

}  // namespace whorl
