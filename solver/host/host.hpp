// This file declares the CPU back end, in which Kokkos loops over tiles of lines, and FFTW
// transforms each tile while it is in cache.
#pragma once

#include <memory>
#include <string>

#include "core/communicator.hpp"
#include "solver/backend/backend.hpp"

namespace whorl::host {

/// Keeps Kokkos initialised, and must outlive every back end. If Kokkos is already running, as in a
/// program that uses Kokkos itself, a Runtime leaves it alone.
class Runtime {
 public:
  /// Shares each node's cores among `ranks`. Collective. Throws Failure if an earlier Runtime has
  /// shut Kokkos down, because Kokkos cannot start twice in a process.
  explicit Runtime(const Communicator& ranks);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  static bool is_running();

 private:
  bool owns_kokkos_ = !is_running();
};

/// The most lines in a tile.
inline constexpr int tile_width = 16;

/// With `fuses` false the back end has no SpectralUpdate, so tests can take the path of a GPU that
/// uses callbacks.
std::unique_ptr<Backend> make_backend(bool fuses = true);

int thread_count();

/// The versions of Kokkos and FFTW.
std::string libraries();

/// The bytes that this node can give without swapping, within the limits of the job.
double available_memory();

}  // namespace whorl::host
