// Files, through POSIX. Whatever goes wrong is a Failure that names the path and the cause.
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
  /// Creates the file if need be.
  static File for_appending(const Path& path);

  /// Up to `most` bytes, from where the last read ended.
  std::string read(std::size_t most);
  /// Returns false if the file ends too soon.
  bool read_at(std::int64_t offset, std::span<std::byte> bytes);
  /// Adds `text` at the end. If only a part fits, that part is removed again, so that a table never
  /// ends in half a number.
  void write(std::string_view text);
  void write_at(std::int64_t offset, std::span<const std::byte> bytes);
  /// Claims the disk blocks of the whole file, or where the file system cannot, sees that they are
  /// free. So a full disk shows now, and by its name.
  void reserve();
  void truncate(std::uintmax_t size);
  /// Lets the disk get on with what `sync` will wait for.
  void start_syncing();
  void sync();
  int descriptor() const { return descriptor_.get(); }

 private:
  void check(bool succeeded, const char* verb) const;

  Path path_;
  Handle<int, close> descriptor_;
};

/// The first `most` bytes of a file, or all that it has.
std::string read_start(const Path& path, std::size_t most);

/// Where a file is written, until it is whole.
Path temporary_for(const Path& path);

/// Renames, and waits until the disk has the new name.
void move_into_place(const Path& from, const Path& to);

/// After a crash the file has either all of `text`, or what it had before.
void replace_file(const Path& path, std::string_view text);

/// Writes `text` over `ending`, with which the file ends. If there is no room, the file is
/// restored.
void replace_ending(const Path& path, std::string_view ending, std::string_view text);

/// Whether both exist, and are one file.
bool is_same_file(const Path& a, const Path& b);

void make_directories(const Path& path);
void remove_file(const Path& path);

/// Throws if anything that was printed has been lost, as when it was redirected to a full disk.
void check_standard_output();

/// Adds the limit and the remedy to an error that `ulimit -f` has caused. Others are unchanged.
Error with_file_size_limit(const Error& error);

}  // namespace whorl
