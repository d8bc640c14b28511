// Finds how much memory a process may use on Linux, within the limits of its node and its job.
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>

#include "solver/host/control_groups.hpp"
#include "solver/host/host.hpp"

namespace whorl::host {
namespace {

namespace fs = std::filesystem;

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// Reads the number that follows `label` on the first line of the file that starts with `label`.
std::optional<double> read_number(const fs::path& path, const std::string& label = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    double value = 0;
    if (line.starts_with(label) && std::istringstream(line.substr(label.size())) >> value) {
      return value;
    }
  }
  return std::nullopt;
}

double free_on_node() {
  if (const auto kibibytes = read_number("/proc/meminfo", "MemAvailable:")) {
    return *kibibytes * 1024;
  }
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

/// The smallest memory limit of this process's control group and of the groups above it. Batch
/// systems and containers limit a job in this way.
double control_group_limit() {
  double limit = unlimited;
  for (const ControlGroup& group : control_groups("memory")) {
    const char* file = group.is_unified ? "memory.max" : "memory.limit_in_bytes";
    limit = std::min(limit, read_number(group.folder / file).value_or(unlimited));
  }
  return limit;
}

}  // namespace

double available_memory() { return std::min(free_on_node(), control_group_limit()); }

}  // namespace whorl::host
