// This file declares the CPU back end, in which threads loop over tiles of lines, and transform
// each tile while it is in cache.
#pragma once

#include <memory>
#include <string>

#include "solver/backend/backend.hpp"
#include "solver/host/threads.hpp"

namespace whorl::host {

/// Other ways to the same results, for the tests to compare with.
struct Options {
  /// Without this there is no SpectralUpdate or PlaneProduct, as on a GPU that uses callbacks.
  bool fuses = true;
  /// With this, FFTW also does the lengths that whorl's own FFT could.
  bool always_fftw = false;
};

std::unique_ptr<Backend> make_backend(Options options = {});

/// The vector instructions that are in use, the library that runs the threads, and the version of
/// FFTW.
std::string libraries();

/// The bytes that this node can give without swapping, within the limits of the job.
double available_memory();

}  // namespace whorl::host
