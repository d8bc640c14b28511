#include "app/simulation/locked_directory.hpp"

#include "app/settings/tables.hpp"
#include "core/error.hpp"

namespace whorl {

LockedDirectory::LockedDirectory(Job& job, const Path& path)
    : ranks_(job.ranks), directory_(run_directory(path)) {
  ranks_.on_root([&] {
    directory_.check_writable();
    if (std::error_code unreachable; std::filesystem::exists(directory_.stop_file(), unreachable)) {
      throw Error(Exit::stopped, fmt::format("{} keeps the run from starting; remove it to go on",
                                             directory_.stop_file().string()));
    }
    lock_.emplace(path, [&](const std::string& holder) {
      job.log.aside(fmt::format("watching for {} s, to see whether {} still uses {}\n",
                                DirectoryLock::usual_patience, holder, path.string()));
    });
  });
}

bool LockedDirectory::holds_run() const {
  bool holds = false;
  ranks_.on_root([&] { holds = directory_.holds_run(); });
  return ranks_.any(holds);
}

void LockedDirectory::require_free(bool overwrite, const std::vector<Path>& inputs,
                                   std::string_view remedy) const {
  if (!overwrite && holds_run()) {
    throw BadInput(
        "{} already holds a run; {}replace it with --overwrite, or choose another output.directory",
        directory_.path().string(), remedy);
  }
  ranks_.on_root([&] {
    for (const Path& input : inputs) directory_.check_spared(input);
  });
}

void LockedDirectory::write(const std::function<void()>& action) const {
  ranks_.on_root([&] {
    lock_->check();
    action();
  });
}

}  // namespace whorl
