#pragma once

#include "app/simulation/locked_directory.hpp"
#include "app/simulation/restart_source.hpp"

namespace whorl {

/// Takes a run to its end, or until it is halted: from `origin`, or if that is null from the deck's
/// initial fields. Collective.
Exit carry_out(Job& job, const Settings& settings, const LockedDirectory& lock,
               const RestartSource* restart_source);

}  // namespace whorl
