// A deck, understood.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/fields/forces.hpp"
#include "app/fields/initial_fields.hpp"
#include "app/settings/output_settings.hpp"
#include "app/time/clock.hpp"
#include "core/decomposition.hpp"
#include "io/deck/keys.hpp"
#include "io/file/files.hpp"
#include "solver/planning/device.hpp"
#include "solver/stepping/solver.hpp"

namespace whorl {

/// How the messages of an exchange travel.
enum class TransportChoice { automatic, direct, staged };

struct RunSettings {
  DeviceRequest device;
  TransformPath transforms = TransformPath::automatic;
  std::optional<RankGrid> ranks;
  TransportChoice exchange = TransportChoice::automatic;
  std::optional<double> wall_limit;  ///< seconds
};

struct Settings {
  Problem problem;
  InitialFields initial;
  InitialFields perturbations;  ///< to add to the fields of a checkpoint
  Forces forces;
  TimeSettings time;
  bool overrides_start = false;  ///< whether time.start was given on the command line
  OutputSettings output;
  RunSettings run;

  Path deck_path;
  std::string full_deck;
  std::vector<std::string> notices;  ///< of keys that overrides have dropped
};

/// The root reads the file for all ranks.
Deck load_deck(const Communicator& ranks, const Path& path,
               const std::vector<std::string>& overrides);

/// Throws BadInput with every mistake in the deck. A run that goes on may no longer need its files.
Settings read_settings(const Deck& deck, bool needs_files = false);

/// Every key that a deck can have.
std::vector<Declaration> all_keys();

}  // namespace whorl
