// This file decides which keys may change in a running simulation, and what a change requires.
#pragma once

#include <string>
#include <vector>

#include "app/simulation/restart_source.hpp"
#include "app/time/clock.hpp"

namespace whorl {

struct UpdatedSettings : DeckChanges {
  /// Throws BadInput if the deck would have a mistake, or if a key cannot change at this point.
  UpdatedSettings(const Settings& present, const Clock& clock, std::vector<std::string> overrides);

  /// Whether the changes are of more than the forces and the choice of the steps.
  bool needs_new_solver() const;

  Settings settings;
};

}  // namespace whorl
