// Assigns GPUs to the ranks of each node, or falls back to the CPU and says why.
#include "solver/planning/device.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "solver/host/host.hpp"

namespace whorl {
namespace {

Device cpu_device(const Communicator& node, const std::string& reason) {
  return {
      std::nullopt,
      fmt::format("CPU, {} per rank, because {}", counted(host::thread_count(), "thread"), reason),
      node.size()};
}

std::string what_is_missing(const cuda::GpuInventory& inventory, const DeviceRequest& request) {
  if (inventory.gpus.empty()) return inventory.what_is_missing;
  if (request.index && *request.index >= std::ssize(inventory.gpus)) {
    return fmt::format("there is no GPU {}: this node shows {}, numbered from 0", *request.index,
                       counted(std::ssize(inventory.gpus), "GPU"));
  }
  return {};
}

/// Returns a communicator of the ranks that pass the same `text`.
Communicator alike(const Communicator& ranks, const std::string& text) {
  return ranks.split(static_cast<int>(std::hash<std::string>{}(text) % (1U << 31U)));
}

}  // namespace

double Device::available_memory() const {
  // Leave room for the libraries' own memory, which `footprint` does not count.
  const double reserve = gpu ? 500e6 : 50e6;
  return std::max(
      (gpu ? cuda::available_memory(*gpu) : host::available_memory()) / sharers - reserve, 0.0);
}

std::unique_ptr<Backend> Device::make_backend(TransformPath path) const {
  return gpu ? cuda::make_backend(*gpu, path, host::core_count()) : host::make_backend();
}

Device choose_device(const Communicator& ranks, const DeviceRequest& request,
                     const std::function<cuda::GpuInventory()>& look) {
  const Communicator node = ranks.node();
  if (request.kind == DeviceRequest::Kind::cpu) return cpu_device(node, "run.device asks for it");

  const cuda::GpuInventory inventory = look();
  const bool demanded = request.kind == DeviceRequest::Kind::gpu;
  std::string missing = what_is_missing(inventory, request);
  const bool some_have_one = ranks.any(missing.empty());
  if (some_have_one && !missing.empty()) missing += fmt::format(" ({})", ranks.whereabouts());
  missing = ranks.first_text(missing);
  if (!missing.empty()) {
    // A job that was given GPUs should not crawl along on its CPUs because one node has lost them.
    if (!demanded && !some_have_one) return cpu_device(node, missing);
    throw BadInput("{}, but {}; run.device=cpu runs without one",
                   demanded ? "run.device asks for a GPU" : "some ranks have a GPU", missing);
  }

  // A launcher may show each rank its own GPU as number 0, or show several ranks the same few. So
  // GPUs are told apart by UUID, and ranks that see the same ones are assigned them round robin.
  std::string visible;
  for (const cuda::Gpu& gpu : inventory.gpus) visible += gpu.uuid;
  const int place = alike(node, visible).rank();
  const int index = request.index.value_or(place % static_cast<int>(inventory.gpus.size()));
  const cuda::Gpu& gpu = inventory.gpus[index];
  const int sharers = alike(node, gpu.uuid).size();
  return {index,
          fmt::format("GPU {} ({}){}, because {}", index, gpu.name,
                      sharers > 1 ? fmt::format(", shared by {} ranks", sharers) : "",
                      demanded ? "run.device asks for it" : "every rank has one"),
          sharers};
}

}  // namespace whorl
