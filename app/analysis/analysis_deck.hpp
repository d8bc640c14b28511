// This file makes the settings of an analysis from three layers: the deck that a stored file holds,
// the user's deck on top of it, and the overrides on top of both.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/analysis/analysis_source.hpp"
#include "app/settings/settings.hpp"

namespace whorl {

class AnalysisDeck {
 public:
  /// The newest of the source's files gives the run's outputs, for all of them. Throws BadInput if
  /// an override can have no effect in an analysis. Collective.
  AnalysisDeck(const Communicator& ranks, const AnalysisSource& source,
               const std::optional<std::string>& path, std::vector<std::string> overrides);

  /// Returns the settings for one of the source's files. Throws BadInput with every mistake.
  Settings settings_for(const StoredFile& file) const;

  /// Returns the entries that hold for another program's file, before the overrides.
  Entries entries_for_other_file() const { return on_top_of(defaults_); }
  const std::string& name() const { return name_; }
  const std::vector<std::string>& overrides() const { return overrides_; }

 private:
  void inherit_outputs(const Deck& newest, const Deck& command_line);
  Entries on_top_of(Entries stored) const;

  std::string name_;
  std::vector<std::string> overrides_;
  Entries own_;                       ///< of the user's deck
  Entries defaults_;                  ///< what the newest file gives to all, and the directory
  std::vector<std::string> ignored_;  ///< keys of the user's deck
};

/// Sets a key that neither the user's deck nor an override has given, and its enclosing tables.
void inherit(Entries& entries, const std::string& key, const Value& value);

/// Removes `key`, and all the keys under it. Returns whether there were any.
bool erase_table(Entries& entries, const std::string& key);

/// Returns the key of an override KEY=VALUE.
std::string key_of_override(const std::string& assignment);

}  // namespace whorl
