// This file declares the CPU back end, in which threads loop over tiles of lines, and FFTW
// transforms each tile while it is in cache.
#pragma once

#include <memory>
#include <string>

#include "solver/backend/backend.hpp"
#include "solver/host/threads.hpp"

namespace whorl::host {

/// The most lines in a tile.
inline constexpr int tile_width = 16;

/// With `fuses` false the back end has no SpectralUpdate, so tests can take the path of a GPU that
/// uses callbacks.
std::unique_ptr<Backend> make_backend(bool fuses = true);

/// The library that runs the threads, and the version of FFTW.
std::string libraries();

/// The bytes that this node can give without swapping, within the limits of the job.
double available_memory();

}  // namespace whorl::host
