// This file turns a term of [forcing] into the law that the solver applies.
#pragma once

#include <optional>

#include "app/fields/field_force.hpp"
#include "app/job.hpp"
#include "solver/stepping/solver.hpp"

namespace whorl {

using ForceLaw = decltype(Force::law);

/// A pattern comes from `saved` if that has it, and is otherwise sampled in the solver's spare
/// components. `time` and `end` are the present and the final time of the run. Collective. Throws
/// BadInput if the force is not finite or cannot be read.
ForceLaw make_law(Job& job, const Problem& problem, const FieldForce& force,
                  const SavedForces& saved, double time, std::optional<double> end, Solver& solver);

}  // namespace whorl
