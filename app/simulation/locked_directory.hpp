// This file gives one simulation the sole right to write in a run's directory.
#pragma once

#include <optional>
#include <vector>

#include "app/job.hpp"
#include "io/file/directory_lock.hpp"
#include "io/run/run_directory.hpp"

namespace whorl {

/// The root holds the lock. If the run writes nothing, even a directory that was made for it is
/// removed again. Every member but `directory` is collective.
class LockedDirectory {
 public:
  /// Throws if another simulation has the directory, if a run would replace files that whorl did
  /// not write, or if there is a STOP file.
  LockedDirectory(Job& job, const Path& path);

  const RunDirectory& directory() const { return directory_; }
  bool holds_run() const;

  /// Throws BadInput unless a new run may clear the directory. `remedy` is what else the user could
  /// do.
  void require_free(bool overwrite, const std::vector<Path>& inputs, std::string_view remedy) const;

  /// Runs `action` on the root, as long as the directory is still this run's.
  void write(const std::function<void()>& action) const;

 private:
  const Communicator& ranks_;
  RunDirectory directory_;
  std::optional<DirectoryLock> lock_;  ///< on the root
};

}  // namespace whorl
