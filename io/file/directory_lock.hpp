// Keeps a second process out of a live run's directory.
//
// On one machine the kernel knows: the holder has a file locked with flock, which dies with it.
// That may not reach another node, so the holder also rewrites the file every second, and a process
// elsewhere watches it for a change. No two clocks are compared.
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
  /// Long enough for a busy network file system to show a change.
  static constexpr double usual_patience = 20;

  /// Creates the directory if need be. Throws BadInput if another process is using it. Calls
  /// `before_waiting` with the holder's name, if it has to watch that for `patience` seconds.
  DirectoryLock(const Path& directory,
                const std::function<void(const std::string&)>& before_waiting,
                double patience = usual_patience);
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock();

  /// Throws Failure if another process has taken this one for dead, and the directory from it,
  /// or if the directory has gone.
  void check() const;

 private:
  /// Removes the directories that were made for the lock, if nothing else has come into them.
  struct NewDirectories {
    std::vector<Path> paths;  ///< the deepest first

    explicit NewDirectories(const Path& directory);
    NewDirectories(const NewDirectories&) = delete;
    NewDirectories& operator=(const NewDirectories&) = delete;
    ~NewDirectories();
  };

  /// Returns whether the file system supports flock.
  bool open_and_lock();
  void watch(const std::string& text, double patience) const;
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
