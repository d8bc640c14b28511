// Choosing what a run computes on.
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
  std::optional<int> index;  ///< of the GPU, among those of each node
};

/// What one rank computes on. All ranks have the same kind.
struct Device {
  std::optional<int> gpu;
  std::string description;  ///< what was chosen, and why
  int sharers = 1;          ///< the ranks that use its memory, this one included

  bool is_gpu() const { return gpu.has_value(); }
  /// This rank's part of the bytes that are free, less a reserve.
  double available_memory() const;
  std::unique_ptr<Backend> make_backend(TransformPath path) const;
};

/// A GPU for each of a node's ranks, shared if there are fewer. Collective. Throws BadInput if a
/// GPU is demanded and some rank has none.
Device choose_device(const Communicator& ranks, const DeviceRequest& request,
                     const std::function<cuda::SumMeans()>& look = cuda::survey);

}  // namespace whorl
