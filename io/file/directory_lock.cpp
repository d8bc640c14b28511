// This file implements the lock file of a run's directory, and the thread that writes its
// heartbeat.
#include "io/file/directory_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <fstream>
#include <mutex>
#include <sstream>

#include "core/error.hpp"
#include "core/stopwatch.hpp"

namespace whorl {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds between_beats(1000);

/// Identifies the process that holds a lock. The lock file is one line, with these three members
/// followed by a count of the heartbeats.
struct Holder {
  std::string host;
  std::string machine;  ///< distinguishes boots and containers that share a host name
  pid_t process = 0;

  static Holder me() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    std::string boot;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
    std::error_code unknown;
    const std::string processes = fs::read_symlink("/proc/self/ns/pid", unknown);
    return {name[0] != 0 ? name.data() : "?", fmt::format("{}/{}", boot, processes), getpid()};
  }

  static Holder in(const std::string& text) {
    Holder holder;
    std::istringstream(text) >> holder.host >> holder.machine >> holder.process;
    return holder;
  }

  std::string identity() const { return fmt::format("{} {} {} ", host, machine, process); }
  std::string name() const {
    return process > 0 ? fmt::format("process {} on {}", process, host) : "another process";
  }
};

/// Reads the lock file's line. Reopening the file makes a network file system refresh its cache.
std::string current_text(const Path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

bool is_same_inode(const File& file, const Path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(file.descriptor(), &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

DirectoryLock::NewDirectories::NewDirectories(const Path& directory) {
  std::error_code unreachable;
  for (Path path = directory;
       path.has_relative_path() && !fs::exists(fs::symlink_status(path, unreachable));
       path = path.parent_path()) {
    paths.push_back(path);
  }
  make_directories(directory);
}

DirectoryLock::NewDirectories::~NewDirectories() {
  for (const Path& path : paths) rmdir(path.c_str());
}

DirectoryLock::DirectoryLock(const Path& directory,
                             const std::function<void(const std::string&)>& before_waiting,
                             double patience)
    : new_directories_(directory),
      path_(directory / ".whorl-lock"),
      identity_(Holder::me().identity()) {
  const bool has_flock = open_and_lock();
  const std::string text = current_text(path_);
  const Holder holder = Holder::in(text);
  const bool is_elsewhere =
      !text.empty() && (holder.machine != Holder::me().machine || holder.host != Holder::me().host);
  const bool may_be_alive =
      !has_flock && holder.process > 0 && (kill(holder.process, 0) == 0 || errno == EPERM);
  if (is_elsewhere || may_be_alive) {
    before_waiting(holder.name());
    refuse_if_heartbeat(text, patience);
  }

  try {
    beat();
  } catch (const Failure&) {
    unlink(path_.c_str());
    throw;
  }
  heart_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock idle(mutex);
    std::condition_variable_any alarm;
    while (!alarm.wait_for(idle, stop, between_beats,
                           [&] { return stop.stop_requested() || lost_; })) {
      lost_ = !is_mine();
      try {
        if (!lost_) beat();
      } catch (const Failure&) {  // NOLINT(*-empty-catch): the run's own files will report it
      }
    }
  });
}

DirectoryLock::~DirectoryLock() {
  heart_ = {};
  if (is_mine()) unlink(path_.c_str());
}

bool DirectoryLock::open_and_lock() {
  while (true) {
    file_.emplace(path_, O_RDWR | O_CREAT);
    if (flock(file_->descriptor(), LOCK_EX | LOCK_NB) != 0) {
      if (errno == EWOULDBLOCK) refuse(current_text(path_));
      return false;
    }
    // If the previous holder has just exited and removed the file that was opened, try again.
    if (is_same_inode(*file_, path_)) return true;
  }
}

void DirectoryLock::refuse_if_heartbeat(const std::string& text, double patience) const {
  for (const Stopwatch waited; waited.seconds() < patience;) {
    std::this_thread::sleep_for(between_beats / 10);
    if (current_text(path_) != text) refuse(text);
  }
}

bool DirectoryLock::is_mine() const {
  const std::string text = current_text(path_);
  return text.empty() || text.starts_with(identity_);
}

void DirectoryLock::beat() {
  lseek(file_->descriptor(), 0, SEEK_SET);
  file_->write(fmt::format("{}{}\n", identity_, beats_++));
  file_->sync();
}

void DirectoryLock::refuse(const std::string& text) const {
  throw BadInput(
      "{} is in use by {}; wait for that run, stop it, or choose another output.directory",
      path_.parent_path().string(), Holder::in(text).name());
}

void DirectoryLock::check() const {
  if (std::error_code unknown; !fs::exists(path_, unknown) && !unknown) {
    throw Failure("{} has been moved or removed, so this run has stopped writing",
                  path_.parent_path().string());
  }
  if (!lost_) return;
  throw Failure("{} has been taken over by {}, so this run has stopped writing",
                path_.parent_path().string(), Holder::in(current_text(path_)).name());
}

}  // namespace whorl
