// DirectoryLock keeps a second process out of the directory of a run in progress.
//
// On one machine, the holder locks a file with flock, and the kernel releases the lock when the
// holder dies. That lock may be invisible from another node, so the holder also rewrites the file
// every second as a heartbeat, and a process elsewhere watches the file for a change. This does not
// depend on the nodes' clocks agreeing.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "io/file/files.hpp"

namespace whorl {

class DirectoryLock {
 public:
  /// The seconds to wait for a heartbeat: long enough for a busy network file system to show one.
  static constexpr double usual_patience = 20;

  /// Takes the lock, and creates the directory if necessary. Throws BadInput if another process is
  /// using the directory. If it must first wait `patience` seconds for an earlier holder's
  /// heartbeat, it calls `before_waiting` with that holder's name.
  DirectoryLock(const Path& directory,
                const std::function<void(const std::string&)>& before_waiting,
                double patience = usual_patience);
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock();

  /// Throws Failure if the directory is gone, or if another process has missed the heartbeat and
  /// taken over the lock.
  void check() const;

 private:
  /// Creates the directories for the lock. The destructor removes them again if they are empty.
  struct NewDirectories {
    std::vector<Path> paths;  ///< the deepest first

    explicit NewDirectories(const Path& directory);
    NewDirectories(const NewDirectories&) = delete;
    NewDirectories& operator=(const NewDirectories&) = delete;
    ~NewDirectories();
  };

  /// Returns whether the file system supports flock.
  bool open_and_lock();
  /// Waits `patience` seconds, and throws BadInput if the lock file stops reading `text`.
  void refuse_if_heartbeat(const std::string& text, double patience) const;
  bool is_mine() const;
  void beat();
  [[noreturn]] void refuse(const std::string& text) const;

  NewDirectories new_directories_;
  Path path_;
  std::string identity_;
  std::optional<File> file_;
  unsigned long beats_ = 0;
  std::atomic<bool> lost_ = false;
  std::jthread heart_;
};

}  // namespace whorl
