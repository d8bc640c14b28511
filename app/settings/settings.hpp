// This file turns a deck into Settings: the checked and typed value of every key.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "app/settings/field_kinds.hpp"
#include "app/settings/les_settings.hpp"
#include "app/settings/output_settings.hpp"
#include "app/settings/time_settings.hpp"
#include "core/decomposition.hpp"
#include "formula/system.hpp"
#include "io/deck/keys.hpp"
#include "io/file/files.hpp"
#include "solver/host/threads.hpp"
#include "solver/planning/device.hpp"
#include "solver/problem/problem.hpp"

namespace whorl {

/// How the messages of a transpose travel, as run.exchange asks.
enum class TransportChoice { automatic, direct, staged };

struct RunSettings {
  DeviceRequest device;
  TransformPath transforms = TransformPath::automatic;
  std::optional<RankGrid> ranks;
  std::optional<int> threads;  ///< on each rank
  TransportChoice exchange = TransportChoice::automatic;
  std::optional<double> wall_limit;  ///< seconds
};

struct Settings {
  Problem problem;
  /// The equations of all fields, if the deck has [terms], [fields], physics.speed or les.model.
  std::optional<formula::System> system;
  bool is_custom = false;  ///< whether there is no built-in set, whatever problem.equations holds
  LesSettings les;
  formula::Vocabulary vocabulary;  ///< all that the deck's formulas can name
  /// The parameters and definitions that something other than an output uses.
  std::set<std::string> names_in_solution;
  InitialFields initial;
  InitialFields perturbations;  ///< to add to the fields of a checkpoint
  Forces forces;
  TimeSettings time;
  bool overrides_start = false;  ///< whether time.start was given on the command line
  OutputSettings output;
  RunSettings run;

  Path deck_path;
  std::string full_deck;             ///< as TOML, with the overrides and the defaults
  std::string evaluated_deck;        ///< the same, with numbers in place of formulas of parameters
  std::vector<std::string> notices;  ///< about keys that have no effect
};

struct DeckSource {
  std::string path;
  std::vector<std::string> overrides{};  ///< each is KEY=VALUE, or KEY= to remove a key
  std::optional<std::string> text{};     ///< TOML to use in place of the contents of `path`
};

/// The root reads the file for all ranks. Collective.
Deck load_deck(const Communicator& ranks, const DeckSource& source);
Deck load_deck(const Communicator& ranks, const Path& path,
               const std::vector<std::string>& overrides);

/// Throws BadInput with every mistake in the deck. A missing input file is a mistake only with
/// `needs_files`, because a run that goes on from a checkpoint may no longer need it.
/// Without `needs_end`, the deck may lack both time.end and time.steps.
Settings read_settings(const Deck& deck, bool needs_files = false, bool needs_end = true);

/// Reads a deck that a run has begun with. That needs no input file, and no end if a program ran
/// it.
inline Settings read_stored_settings(const Deck& deck) {
  return read_settings(deck, /*needs_files=*/false, /*needs_end=*/false);
}

/// Reads the settings of an analysis, which need no key about the steps or the end.
Settings read_analysis_settings(const Deck& deck);

/// Every key that a deck can have.
std::vector<Declaration> all_keys();

}  // namespace whorl
