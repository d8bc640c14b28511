// This file settles what a simulation will run, where it will write, and what it starts from. Every
// refusal of a deck, a directory or a checkpoint comes here, before any of the run's files changes.
#pragma once

#include <memory>
#include <optional>

#include "app/simulation/locked_directory.hpp"
#include "app/simulation/options.hpp"
#include "app/simulation/restart_source.hpp"

namespace whorl {

struct RunPlan {
  Settings settings;
  std::unique_ptr<LockedDirectory> lock;  ///< null if no files are written
  std::optional<RestartSource> source;    ///< empty for a start from the deck's initial fields
};

/// Applies the rules of `whorl run`. Collective.
RunPlan plan_run(Job& job, const DeckSource& source, const SimulationOptions& options);

/// Applies the rules of `whorl restart`. Collective.
RunPlan plan_restart(Job& job, const Path& source, const std::vector<std::string>& overrides,
                     const SimulationOptions& options);

}  // namespace whorl
