// This file makes the checks on a deck's particles that need files. It comes before any memory is
// allocated, and changes no file.
#pragma once

#include "app/simulation/particles.hpp"
#include "io/run/run_directory.hpp"

namespace whorl {

/// Finds the count of each set whose positions are in a file. Throws BadInput if such a file is
/// needed and has a mistake. Collective.
void count_particles(const Job& job, Settings& settings, const SavedParticles& saved);

/// Throws BadInput if a set that starts afresh at `step` would end a set of the same name, or mix
/// with its files in the run's `directory`. Collective.
void check_sets_go_on(const Job& job, const Settings& settings, const SavedParticles& saved,
                      const RunDirectory& directory, Index step);

/// Logs each stored set that the run does not go on with.
void note_dropped_sets(Log& log, const Settings& settings, const SavedParticles& saved);

/// Returns the files that positions will be read from.
std::vector<Path> position_files(const Settings& settings, const SavedParticles& saved);

}  // namespace whorl
