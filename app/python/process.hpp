// This file looks after what all simulations in a Python process share: MPI, the Runtime, and the
// lock that lets one thread at a time use them.
#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <string>

#include "core/communicator.hpp"

namespace whorl::python {

/// While this exists, other Python threads run, but none can enter whorl. HDF5, FFTW's planner and
/// whorl's own threads allow only one caller. It must be made with the GIL held.
class SolverLock {
 public:
  SolverLock();
  SolverLock(const SolverLock&) = delete;
  SolverLock& operator=(const SolverLock&) = delete;
  ~SolverLock();

 private:
  PyThreadState* thread_;
};

/// An mpi4py communicator: its Fortran handle, and the description of the library that made it.
using ForeignRanks = std::pair<int, std::string>;

/// Returns a private copy of `ranks`, or of all ranks. The first call starts the Runtime, and MPI
/// too unless the program has. Needs a SolverLock. Collective.
Communicator join(const std::optional<ForeignRanks>& ranks);

/// Returns whether MPI was started by `join`, which first opens the GPU as the program does.
bool has_started_mpi();

/// Returns whether this process was forked from the one that started MPI.
bool is_forked();
/// Returns why this thread may not call MPI, or null if it may.
const char* obstacle_to_mpi();

/// MPI_Finalize waits for all ranks. A rank that has failed must exit without it, so that the
/// launcher ends the others.
void skip_mpi_finalize();

}  // namespace whorl::python
