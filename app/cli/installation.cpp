#include "app/cli/installation.hpp"

namespace whorl {

std::optional<Path> shipped_folder(const Path& name) {
  std::error_code unknown;
  const Path here = std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path();
  if (unknown) return std::nullopt;
  for (const Path& root : {here / WHORL_DATA_FROM_PROGRAM, here.parent_path()}) {
    if (std::filesystem::is_directory(root / name, unknown)) {
      return (root / name).lexically_normal();
    }
  }
  return std::nullopt;
}

}  // namespace whorl
