// Opens a GPU before MPI starts. Some MPI libraries, such as Open MPI 5 without UCX, copy between
// GPUs at full speed only if one is already in use when they start. The deck has not been read by
// then, so the launcher's environment is used to predict which GPU `choose_device` will pick.
#pragma once

#include <cstdlib>
#include <functional>
#include <optional>

#include "core/launcher.hpp"
#include "solver/cuda/cuda.hpp"

namespace whorl {

/// Returns the GPU to open before MPI starts, if any. One is opened only if the node has several
/// ranks and this rank sees at least as many GPUs, so that a CPU job on a node with GPUs does not
/// fill them with contexts. WHORL_EARLY_GPU overrides that rule; a value other than 0 or 1 throws
/// BadInput.
std::optional<int> early_gpu(const Environment& environment = std::getenv,
                             const std::function<cuda::GpuInventory()>& look = cuda::find_gpus);

/// Opens that GPU, and ignores errors. In a run on GPUs the same error occurs again later, when the
/// ranks can report it together.
void open_early_gpu();

}  // namespace whorl
