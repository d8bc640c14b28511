// These are the basic file operations, built on POSIX. Every error is a Failure that names the path
// and the cause.
#pragma once

#include <unistd.h>

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "core/handle.hpp"

namespace whorl {

using Path = std::filesystem::path;

class File {
 public:
  /// `flags` are those of open(2).
  File(Path path, int flags);
  /// Opens a file for appending, and creates it if necessary.
  static File for_appending(const Path& path);

  /// Reads up to `most` bytes, starting where the last read ended.
  std::string read(std::size_t most);
  /// Fills `bytes` from `offset` on. Returns false if the file ends too soon.
  bool read_at(std::int64_t offset, std::span<std::byte> bytes);
  /// Adds `text` at the end. If only a part fits, that part is removed again, so that a table never
  /// ends in half a number.
  void write(std::string_view text);
  void write_at(std::int64_t offset, std::span<const std::byte> bytes);
  /// Allocates the disk blocks of the whole file, so that a full disk is reported now and with a
  /// clear message. If the file system cannot do that, it checks that there is enough free space.
  void reserve();
  void truncate(std::uintmax_t size);
  /// Starts writing cached data to the disk in the background, which shortens a later `sync`.
  void start_syncing();
  void sync();
  int descriptor() const { return descriptor_.get(); }

 private:
  void check(bool succeeded, const char* verb) const;

  Path path_;
  Handle<int, close> descriptor_;
};

/// Returns the first `most` bytes of a file, or the whole file if it is shorter.
std::string read_start(const Path& path, std::size_t most);

/// Returns the temporary name under which a file is written until it is complete.
Path temporary_for(const Path& path);

/// Renames a file, and waits until the new name is on the disk.
void move_into_place(const Path& from, const Path& to);

/// Replaces a file atomically: after a crash it has either all of `text` or its old contents.
void replace_file(const Path& path, std::string_view text);

/// Overwrites `ending`, which must be the file's last bytes, with `text`. If the write fails, as on
/// a full disk, the old ending is restored.
void replace_ending(const Path& path, std::string_view ending, std::string_view text);

/// Returns whether both paths exist and lead to the same file.
bool is_same_file(const Path& a, const Path& b);

void make_directories(const Path& path);
void remove_file(const Path& path);

/// Throws if anything that was printed has been lost, as when it was redirected to a full disk.
void check_standard_output();

/// Adds the limit and the remedy to an error that `ulimit -f` has caused. Others are unchanged.
Error with_file_size_limit(const Error& error);

}  // namespace whorl
