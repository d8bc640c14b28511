// Declares all that whorl needs from the library that runs its threads, which is Kokkos or OpenMP.
// A team is the threads that run one loop together. Other code uses parallel.hpp instead.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace whorl::host {

/// Such as "OpenMP" or "Kokkos 4.6 (OpenMP)".
std::string team_library();

/// Whether the library has been stopped and cannot start again, as is so with Kokkos.
bool team_library_has_ended();
/// Starts the library with room for teams of `threads`, unless the program has started it itself.
/// Returns whether it was started here, and so must be stopped.
bool start_team_library(int threads);
void stop_team_library();

struct TeamLimit {
  int threads;
  std::string reason;  ///< such as "Kokkos was started with 4"
};

/// The largest team that the running library offers.
TeamLimit team_limit();

/// The cores that OpenMP binds its threads to, or none if it leaves them free.
std::vector<int> cores_of_openmp_places();

/// Calls `work` for each member from 0 to `size - 1` side by side, and waits for all of them.
/// `work` must not throw.
void run_team(int size, const std::function<void(int member)>& work);

}  // namespace whorl::host
