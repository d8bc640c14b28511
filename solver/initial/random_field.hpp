#pragma once

#include "core/communicator.hpp"
#include "solver/backend/spectral_fields.hpp"
#include "solver/initial/added_fields.hpp"

namespace whorl {

/// Adds random modes to consecutive `fields`, where they lie. Collective.
template <class Real>
void add_random_field(Backend& backend, const Communicator& ranks, const ModeTable& modes,
                      const RandomModes& law, Fields<Real> fields);

}  // namespace whorl
