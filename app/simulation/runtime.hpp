// This file starts the libraries that all simulations in a process share.
#pragma once

#include "core/communicator.hpp"
#include "core/pieces.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "solver/backend/instruction_set.hpp"
#include "solver/host/host.hpp"

namespace whorl {

/// A program makes one Runtime after it has started MPI, and keeps it until its last Simulation has
/// gone. The program itself starts and ends MPI.
class Runtime {
 public:
  /// `ranks` are all the ranks that will run simulations, together or in groups, because each
  /// node's cores are shared among them. Throws BadInput if one of whorl's environment variables
  /// has a bad value on any rank. Collective.
  explicit Runtime(const Communicator& ranks) : host_(ranks) {
    start_hdf5();
    agree_on_piece_bytes(ranks);
    ranks.together([] { instruction_set(); });
  }

 private:
  host::Runtime host_;
};

}  // namespace whorl
