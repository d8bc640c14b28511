// This file writes the statistics and the trajectories of each set of particles.
#pragma once

#include "app/simulation/recorders.hpp"

namespace whorl {

/// Throws BadInput if one of them would replace a file of the user's. Collective.
std::vector<std::unique_ptr<Recorder>> make_particle_recorders(Job& job, const Settings& settings,
                                                               const LockedDirectory& lock,
                                                               Integrator& integrator);

}  // namespace whorl
