// Reads a process's affinity mask and CPU quota, and shares both among the ranks of a node.
#include "solver/host/cores.hpp"

#include <sched.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>

#include "core/text.hpp"
#include "solver/host/control_groups.hpp"
#include "solver/host/team.hpp"

namespace whorl::host {
namespace {

/// A group without a quota has "max" in place of it under cgroup v2, and -1 under v1.
std::optional<double> quota_of(const ControlGroup& group) {
  double quota = 0;
  double period = 0;
  if (group.is_unified) {
    std::ifstream(group.folder / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(group.folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group.folder / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

/// Rounds a share down, but not one that misses a whole number by round-off, as 3 * (1/3) may.
int whole_cores(double share) { return std::max(static_cast<int>(share + 1e-6), 1); }

}  // namespace

std::optional<CpuQuota> cpu_quota(const std::filesystem::path& root) {
  std::optional<CpuQuota> tightest;
  for (const ControlGroup& group : control_groups("cpu", root)) {
    const std::optional<double> cores = quota_of(group);
    if (!cores || (tightest && tightest->cores < *cores)) continue;
    // Every container sees its own group under the same path, but with an inode of its own.
    struct stat folder{};
    stat(group.folder.c_str(), &folder);
    tightest = CpuQuota{*cores, hash_of(folder.st_ino)};
  }
  return tightest;
}

std::vector<int> allowed_cores() {
  // Under OMP_PROC_BIND this thread is already bound, and only OpenMP knows what the mask was.
  std::vector<int> cores = cores_of_openmp_places();
  if (!cores.empty()) return cores;

  std::vector<cpu_set_t> mask(16);  // a single set has room for only 1024 cores
  const std::size_t bytes = std::span(mask).size_bytes();
  if (sched_getaffinity(0, bytes, mask.data()) != 0) return {0};
  for (int core = 0; core < std::ssize(mask) * CPU_SETSIZE; ++core) {
    if (CPU_ISSET_S(core, bytes, mask.data())) cores.push_back(core);
  }
  return cores;
}

CoreShare share_cores(const Communicator& node, const std::vector<int>& allowed,
                      const std::optional<CpuQuota>& quota) {
  std::vector<double> users(static_cast<std::size_t>(node.max(std::ranges::max(allowed))) + 1);
  for (const int core : allowed) users[core] = 1;
  node.sum(users);
  double share = 0;
  double most_users = 0;
  for (const int core : allowed) {
    share += 1 / users[core];
    most_users = std::max(most_users, users[core]);
  }
  const int under_quota =
      node.split(quota ? 1 + static_cast<int>(quota->group % (1U << 30U)) : 0).size();

  if (quota && quota->cores / under_quota < share) {
    const std::string limit =
        fmt::format("a CPU quota of {:g} core{}", quota->cores, quota->cores == 1 ? "" : "s");
    return {whole_cores(quota->cores / under_quota),
            under_quota > 1 ? fmt::format("{} ranks share {}", under_quota, limit)
                            : "a rank has " + limit};
  }
  const std::string cores = counted(std::ssize(allowed), "core");
  return {whole_cores(share), most_users > 1 ? fmt::format("{} ranks share {}", most_users, cores)
                                             : "a rank may run on " + cores};
}

}  // namespace whorl::host
