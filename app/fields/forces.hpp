// This file hands a deck's forces to the solver.
#pragma once

#include <vector>

#include "app/fields/saved_forces.hpp"
#include "app/job.hpp"
#include "app/settings/field_kinds.hpp"
#include "app/settings/time_settings.hpp"
#include "app/time/force_limit.hpp"
#include "solver/stepping/solver.hpp"

namespace whorl {

/// Returns the files that `set_forces` would read. Throws BadInput if one of them does not hold the
/// field that the deck describes.
std::vector<Path> checked_force_files(const Problem& problem, const Forces& forces,
                                      const SavedForces& saved);

/// What checkpoints and the choice of the step need to know about the solver's forces.
struct ActiveForces {
  std::vector<StoredField> stored;  ///< what later checkpoints must hold
  std::vector<ForceStrength> strengths;
  /// The solver's tables that hold a random process which has begun afresh, and not gone on from
  /// the checkpoint.
  std::vector<int> fresh_tables;
};

/// A force that has not changed takes its data from `saved`: a pattern that
/// came from a file, or the state of a random process. Collective. Throws BadInput if a force
/// cannot work. Nudging forces then need their References.
ActiveForces set_forces(Job& job, const Problem& problem, const Forces& forces,
                        const SavedForces& saved, Instant now, const TimeSettings& time,
                        Solver& solver);

}  // namespace whorl
