// Estimates a solver's memory traffic and MPI traffic, which limit its speed, from its sizes.
#pragma once

#include "core/decomposition.hpp"
#include "solver/backend/profile.hpp"
#include "solver/stepping/solver.hpp"

namespace whorl {

/// The bytes that each phase of an average stage must move to and from memory, summed over all
/// ranks. Linear terms, forces and padding are not counted. `is_fused` says whether the update is
/// fused with the z transforms. A stage has either `planes`, or `y_transform` and `product`.
Profile::ByPhase least_traffic(const Problem& problem, bool is_fused);

/// Bytes that ranks send to other ranks.
struct TransposedBytes {
  double total = 0;
  double busiest = 0;  ///< the bytes of the rank that sends most
};

/// The bytes that the transposes of one step send, padding included.
TransposedBytes transposed_per_step(const Problem& problem, RankGrid ranks, bool on_gpu);

}  // namespace whorl
