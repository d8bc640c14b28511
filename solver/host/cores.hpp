// Finds how many cores a rank has been given, by its launcher, its container and its neighbours.
// "Core" means what Linux calls a CPU, which may be a hardware thread.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/communicator.hpp"

namespace whorl::host {

/// A limit on the CPU time of a control group, as `docker run --cpus` sets.
struct CpuQuota {
  double cores;
  Hash group;  ///< the same for all processes of a node that share the quota
};

/// Returns the tightest quota on this process, if there is any. Tests give another `root`.
std::optional<CpuQuota> cpu_quota(const std::filesystem::path& root = "/");

/// The numbers of the cores that this process may run on.
std::vector<int> allowed_cores();

struct CoreShare {
  int cores = 1;       ///< at least one, even if there are more ranks than cores
  std::string reason;  ///< such as "4 ranks share 16 cores"
};

/// Divides each core equally among the ranks of `node` that may run on it, and a quota among the
/// ranks that are under it. Returns this rank's share, rounded down. Collective.
CoreShare share_cores(const Communicator& node, const std::vector<int>& allowed,
                      const std::optional<CpuQuota>& quota);

}  // namespace whorl::host
