// Reads Linux's control groups, through which batch systems and containers limit a job.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace whorl::host {

struct ControlGroup {
  std::filesystem::path folder;
  bool is_unified;  ///< whether it belongs to cgroup v2, whose files have other names than v1's
};

/// Lists this process's groups that may hold the limits of `controller`, such as "memory", and the
/// groups above them. Not all of the folders need exist. Tests give another `root`.
std::vector<ControlGroup> control_groups(const std::string& controller,
                                         const std::filesystem::path& root = "/");

}  // namespace whorl::host
