// This file appends to a text file, and detects when another program has changed it.
#include "io/file/growing_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

namespace whorl {
namespace {

constexpr std::size_t compared_bytes = 4096;

/// Returns whether `path` still leads to the file that is open.
bool is_open_at(const File& file, const Path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(file.descriptor(), &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

Path directory_of(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

}  // namespace

GrowingFile::GrowingFile(Path path)
    : path_(std::move(path)),
      file_(path_, O_RDWR | O_CREAT | O_APPEND),
      directory_(directory_of(path_), O_PATH),
      size_(lseek(file_.descriptor(), 0, SEEK_END)),
      beginning_(std::min<std::uintmax_t>(size_, compared_bytes), '\0') {
  file_.read_at(0, std::as_writable_bytes(std::span(beginning_)));
}

void GrowingFile::append(std::string_view text) {
  file_.write(text);
  size_ += text.size();
  beginning_ += text.substr(0, compared_bytes - beginning_.size());
}

bool GrowingFile::was_changed() {
  if (!is_open_at(file_, path_)) return is_open_at(directory_, directory_of(path_));
  std::string found(beginning_.size(), '\0');
  file_.read_at(0, std::as_writable_bytes(std::span(found)));
  return found != beginning_ || std::cmp_not_equal(lseek(file_.descriptor(), 0, SEEK_END), size_);
}

void wait_until_saved(const Path& path) {
  constexpr std::chrono::milliseconds pause{500};
  constexpr int most_pauses = 60;
  for (int i = 0; i < most_pauses; ++i) {
    const FileStamp before = stamp_of(path);
    std::this_thread::sleep_for(pause);
    if (stamp_of(path) == before) return;
  }
}

FileStamp stamp_of(const Path& path) {
  std::error_code absent;
  return {std::filesystem::file_size(path, absent), std::filesystem::last_write_time(path, absent)};
}

}  // namespace whorl
