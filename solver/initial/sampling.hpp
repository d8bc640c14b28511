// Adds fields that are given by their values at the grid points to spectral fields.
#pragma once

#include <span>

#include "solver/backend/mode_table.hpp"
#include "solver/initial/added_fields.hpp"
#include "solver/transform/workspace.hpp"

namespace whorl {

/// Transforms each source to spectral space with the forward half of a pipeline, and adds its
/// retained modes to the matching component of `fields`. Returns this rank's part of the energies.
template <class Real>
Truncated add_sampled(Workspace<Real>& workspace, std::span<const PointSource> sources,
                      Fields<Real> fields);

}  // namespace whorl
