// Predicts a rank's GPU from the launcher's environment variables, and opens it before MPI starts.
#include "solver/planning/early_gpu.hpp"

#include "core/error.hpp"

namespace whorl {

std::optional<int> early_gpu(const Environment& environment,
                             const std::function<cuda::GpuInventory()>& look) {
  const std::optional<bool> wanted = read_switch(environment, "WHORL_EARLY_GPU");
  const std::optional<PlaceOnNode> place = place_on_node(environment);
  if (!place || !wanted.value_or(place->ranks > 1)) return std::nullopt;

  const int cards = static_cast<int>(look().gpus.size());
  if (cards == 0 || !wanted.value_or(place->ranks <= cards)) return std::nullopt;
  return place->rank % cards;
}

void open_early_gpu() {
  try {
    if (const std::optional<int> gpu = early_gpu()) cuda::open_gpu(*gpu);
  } catch (const Error&) {
    return;
  }
}

}  // namespace whorl
