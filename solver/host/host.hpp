// The CPU back end: Kokkos loops over tiles of lines, each transformed by FFTW while in cache.
#pragma once

#include <memory>
#include <string>

#include "solver/backend/backend.hpp"

namespace whorl::host {

/// Keeps Kokkos initialised. A process makes one, which outlives its back ends.
class Runtime {
 public:
  Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();
};

/// The most lines in a tile.
inline constexpr int tile_width = 16;

/// Tests clear `fuses`, to be without a SpectralUpdate like a GPU with callbacks.
std::unique_ptr<Backend> make_backend(bool fuses = true);

int thread_count();

/// The versions of Kokkos and FFTW.
std::string libraries();

/// The bytes that this node can give without swapping, within the limits of the job.
double available_memory();

}  // namespace whorl::host
