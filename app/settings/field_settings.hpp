// The parts of a deck that go by field: scalars, initial fields, perturbations and forces.
#pragma once

#include "app/settings/settings.hpp"

namespace whorl {

/// Reads [physics] and [scalars].
void read_physics(Reading& reading, Problem& problem);

/// Reads [initial], [perturb] and [forcing], once the problem is known.
void read_fields(Reading& reading, Settings& settings);

}  // namespace whorl
