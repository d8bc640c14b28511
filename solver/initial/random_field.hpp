// Generates a random field with a given spectrum, directly in spectral space.
#pragma once

#include "core/communicator.hpp"
#include "solver/backend/mode_table.hpp"
#include "solver/initial/added_fields.hpp"

namespace whorl {

/// Adds random modes to `fields` in the back end's memory: to three consecutive components for a
/// vector, or to one for a scalar. Collective.
template <class Real>
void add_random_field(Backend& backend, const Communicator& ranks, const ModeTable& modes,
                      const RandomModes& law, Fields<Real> fields);

}  // namespace whorl
