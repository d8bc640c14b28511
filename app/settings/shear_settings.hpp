// This file checks that the rest of a deck suits its mean shear.
#pragma once

#include "app/settings/settings.hpp"

namespace whorl {

/// Blames whatever the shear would tilt without bound, or could not keep periodic.
void check_suits_shear(Reading& reading, const Problem& problem);

}  // namespace whorl
