// A step without a transform, with each Runge-Kutta scheme taken from its Butcher tableau.
#pragma once

#include "solver/stepping/solver.hpp"
#include "tests/support/spectrum.hpp"

namespace whorl {

/// nu k^2 + nu_h k^2p + alpha k^-2q for the velocity, the like without drag for any other field,
/// and 0 for the mean.
double decay_rate(const Problem& problem, ModeNumbers m, std::size_t field = 0);

/// `u` after `time` of decay alone.
Spectrum decayed(const Problem& problem, Spectrum u, double time, std::size_t field = 0);

/// The shift of the grid in each stage, in cells.
using StageShifts = std::vector<Vec3<double>>;

/// The shifts that `phase-shift` takes in step number `step`.
StageShifts shifts_of_step(Index step);

/// One step with an integrating factor. Each field must list every retained mode. The step is free
/// of aliasing, unless there are `shifts`. Each stage then has the aliases of its shifted grid.
FieldSet direct_step(const Problem& problem, const FieldSet& fields, double dt,
                     const StageShifts& shifts = {});
Spectrum direct_step(const Problem& problem, const Spectrum& u, double dt);

}  // namespace whorl
