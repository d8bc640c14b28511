// This file reads what a launcher, such as mpirun or srun, tells a process about its job.
#pragma once

#include <cstdlib>
#include <functional>
#include <optional>
#include <string_view>

namespace whorl {

/// A function that returns the value of an environment variable, or null if it is not set.
using Environment = std::function<const char*(const char*)>;

/// Reads a variable that may be 0 or 1. Returns nothing if it is not set, and throws BadInput for
/// any other value.
std::optional<bool> read_switch(const Environment& environment, const char* name);

struct PlaceOnNode {
  int rank, ranks;
};

/// Returns this rank's number among the ranks of its node, if the launcher gives it.
std::optional<PlaceOnNode> place_on_node(const Environment& environment);

/// Throws BadInput if the launcher has started several processes but MPI has not connected them.
/// That happens under the launcher of another MPI, where each process would do the whole run alone.
///
/// `ranks` is the size of MPI_COMM_WORLD, and `library` names the MPI for the message.
void check_launcher(int ranks, std::string_view library,
                    const Environment& environment = std::getenv);

}  // namespace whorl
