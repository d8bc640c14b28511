// What makes a stage fast or slow, worked out from its sizes.
#pragma once

#include "core/decomposition.hpp"
#include "solver/backend/profile.hpp"
#include "solver/stepping/solver.hpp"

namespace whorl {

/// The bytes that each phase of a mean stage must move to and from memory, over all ranks, without
/// linear terms, forces or padding. `is_fused` if the update is between the outer passes.
Profile::ByPhase least_traffic(const Problem& problem, bool is_fused);

/// Bytes that ranks send to other ranks.
struct TransposedBytes {
  double total = 0;
  double busiest = 0;  ///< by the rank that sends most
};

/// In one step, padding included.
TransposedBytes transposed_per_step(const Problem& problem, RankGrid ranks, bool on_gpu);

}  // namespace whorl
