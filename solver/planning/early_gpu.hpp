// Some MPI libraries copy between GPUs at full speed only if one is in use when they start: Open
// MPI 5 without UCX is one. The deck has not been read by then, so the card is a forecast of
// choose_device's, from what the launcher says.
#pragma once

#include <cstdlib>
#include <functional>
#include <optional>

#include "core/launcher.hpp"
#include "solver/cuda/cuda.hpp"

namespace whorl {

/// The GPU to open before MPI starts. There is one if a node has several ranks and this rank sees a
/// card for each, so that a job on the cores of a node with GPUs does not fill them with contexts.
/// WHORL_EARLY_GPU overrules that, and this throws BadInput unless it is 0 or 1.
std::optional<int> early_gpu(const Environment& environment = std::getenv,
                             const std::function<cuda::SumMeans()>& look = cuda::survey);

/// Does not throw: whatever goes wrong here does so again in a launch on GPUs, where the ranks can
/// report it together.
void open_early_gpu();

}  // namespace whorl
