// This file deals with a restart of a run that has already reached its end, as the last job of a
// chain often is. No solver is needed for that.
#pragma once

#include "app/simulation/run_plan.hpp"
#include "io/run/later_outputs.hpp"

namespace whorl {

/// Returns whether a run that goes on in place has no step to take and no checkpoint to remove.
/// `clock` is that of the checkpoint. Collective.
bool has_nothing_to_do(const Job& job, const Clock& clock, const LockedDirectory& lock,
                       const RestartSource& restart_source);

/// Logs that there is nothing to do. If the run was extended and then killed before its next
/// checkpoint, it has outputs past its end, and this removes them. Collective.
void leave_finished(Job& job, const Settings& settings, const LockedDirectory& lock,
                    const RestartSource& restart_source, const LaterOutputs& later,
                    const Clock& clock);

}  // namespace whorl
