// Lays out the tables of a run's forces: the box of modes that they cover, and how many each has.
#pragma once

#include <vector>

#include "core/communicator.hpp"
#include "core/grid.hpp"
#include "physics/description.hpp"
#include "solver/problem/force.hpp"

namespace whorl {

/// The largest |m| on each axis among the retained modes up to the wavenumbers `reach`, at any
/// strain.
Vec3<int> cut_within(const Grid& grid, Vec3<double> reach);

/// Returns the band that a force acts on, or null if the force is a pattern.
const ForcedBand* band_of(const Force& force);

/// Returns the number of tables that a force needs on a field of so many components.
int tables_for(const Force& force, int components);

/// Assigns each force its first table in `reports`, and returns the total number of tables.
int place_tables(const std::vector<Force>& forces, const EquationDescription& equations,
                 std::vector<ForceReport>& reports);

/// Returns the largest forced |m| on each axis, over all ranks.
Vec3<int> reach_of(const Communicator& ranks, const Grid& grid, const std::vector<Force>& forces);

}  // namespace whorl
