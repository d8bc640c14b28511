// Estimates the memory that a solver will take, without allocating any.
#pragma once

#include <optional>

#include "core/decomposition.hpp"
#include "solver/stepping/solver.hpp"

namespace whorl {

/// Returns a rank's layout, with a chunk size that suits the kind of device.
Layout plan_layout(const Problem& problem, RankGrid ranks, int rank, bool on_gpu);

/// The bytes of the device's memory that the most loaded rank needs.
double footprint(const Problem& problem, RankGrid ranks, bool on_gpu);

/// The largest grid of the same proportions that fits in `available` bytes per rank, with lengths
/// that transform fast. Empty if there is none.
std::optional<Vec3<int>> largest_grid(Problem problem, RankGrid ranks, bool on_gpu,
                                      double available);

}  // namespace whorl
