// A GrowingFile is a text file that a run appends to for hours, while its user may edit it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "io/file/files.hpp"

namespace whorl {

class GrowingFile {
 public:
  /// Opens the file, and creates it if necessary.
  explicit GrowingFile(Path path);

  void append(std::string_view text);
  void sync() { file_.sync(); }
  bool is_empty() const { return size_ == 0; }

  /// Returns whether another program has deleted, replaced or rewritten the file. Appended text
  /// would then be lost, or would not match the file's form. Moving the whole directory does not
  /// count as a change.
  bool was_changed();

 private:
  Path path_;
  File file_, directory_;
  std::uintmax_t size_;
  std::string beginning_;  ///< the first bytes, to detect a rewrite that keeps the size
};

/// A file's size and modification time, which show whether it has changed. A missing file has a
/// stamp too.
using FileStamp = std::pair<std::uintmax_t, std::filesystem::file_time_type>;
FileStamp stamp_of(const Path& path);

/// Waits until another program seems to have finished saving the file, or for 30 s at most.
void wait_until_saved(const Path& path);

}  // namespace whorl
