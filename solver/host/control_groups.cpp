// Finds a process's control groups from /proc/self/cgroup, whose lines are ID:CONTROLLERS:PATH.
#include "solver/host/control_groups.hpp"

#include <fstream>

namespace whorl::host {

std::vector<ControlGroup> control_groups(const std::string& controller,
                                         const std::filesystem::path& root) {
  std::vector<ControlGroup> groups;
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string id, names, path;
       std::getline(file, id, ':') && std::getline(file, names, ':') && std::getline(file, path);) {
    const bool is_unified = names.empty();
    if (!is_unified && ("," + names + ",").find("," + controller + ",") == std::string::npos) {
      continue;
    }
    const std::filesystem::path top = root / "sys/fs/cgroup" / (is_unified ? "" : controller);
    for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      groups.push_back({top / group, is_unified});
      if (group.empty()) break;
    }
  }
  return groups;
}

}  // namespace whorl::host
