// Chooses whether a run computes on CPUs or GPUs, and which GPU each rank uses.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/communicator.hpp"
#include "solver/cuda/cuda.hpp"

namespace whorl {

struct DeviceRequest {
  enum class Kind { automatic, cpu, gpu };

  Kind kind = Kind::automatic;
  std::optional<int> index;  ///< the GPU's number on each node
};

/// The device that one rank computes on. Either all ranks use a GPU, or none does.
struct Device {
  std::optional<int> gpu;
  std::string description;  ///< what was chosen, and why
  int sharers = 1;          ///< how many ranks use its memory, this one included

  bool is_gpu() const { return gpu.has_value(); }
  /// This rank's share of the device's free bytes, less a reserve for the libraries.
  double available_memory() const;
  std::unique_ptr<Backend> make_backend(TransformPath path) const;
};

/// Chooses this rank's device. Each rank of a node gets its own GPU, or shares one if there are too
/// few. Collective. Throws BadInput if some rank has no GPU, although one is demanded or other
/// ranks have one.
Device choose_device(const Communicator& ranks, const DeviceRequest& request,
                     const std::function<cuda::GpuInventory()>& look = cuda::find_gpus);

}  // namespace whorl
