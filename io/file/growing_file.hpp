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
  /// Creates the file if need be.
  explicit GrowingFile(Path path);

  void append(std::string_view text);
  void sync() { file_.sync(); }
  bool is_empty() const { return size_ == 0; }

  /// Whether another program has deleted, replaced or rewritten the file. Text appended now would
  /// then be lost, or would not fit. Moving the whole directory does not count as a change.
  bool was_changed();

 private:
  Path path_;
  File file_, directory_;
  std::uintmax_t size_;
  std::string beginning_;  ///< shows a rewrite that keeps the size, such as other separators
};

/// A file's size and date, which show whether it has changed. A missing file has a stamp too.
using FileStamp = std::pair<std::uintmax_t, std::filesystem::file_time_type>;
FileStamp stamp_of(const Path& path);

/// Waits until another program seems to have finished saving the file, or for 30 s at most.
void wait_until_saved(const Path& path);

}  // namespace whorl
