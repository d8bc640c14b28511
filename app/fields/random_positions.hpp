// This file places particles at random. A position depends only on the seed and on the particle's
// number, so it is the same on any ranks.
#pragma once

#include "app/settings/particle_settings.hpp"

namespace whorl {

/// Along an axis with a single grid point, the positions are 0.
std::vector<Vec3<double>> random_positions(const RandomPositions& law, const Grid& grid,
                                           Range numbers);

}  // namespace whorl
