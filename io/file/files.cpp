// This file wraps the POSIX file calls, retrying those that a signal interrupts.
#include "io/file/files.hpp"

#include <fcntl.h>
#include <sys/resource.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "core/text.hpp"

namespace whorl {
namespace {

namespace fs = std::filesystem;

void check_path(std::error_code error, const char* verb, const Path& path) {
  if (error) throw Failure("cannot {} {}: {}", verb, path.string(), error.message());
}

/// Repeats a system call for as long as a signal interrupts it.
template <class Call>
auto patiently(const Call& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

}  // namespace

File::File(Path path, int flags) : path_(std::move(path)) {
  constexpr mode_t left_to_umask = 0666;
  const int descriptor =
      patiently([&] { return open(path_.c_str(), flags | O_CLOEXEC, left_to_umask); });
  check(descriptor >= 0, (flags & O_ACCMODE) == O_RDONLY ? "read" : "write");
  descriptor_ = decltype(descriptor_)(descriptor);
}

File File::for_appending(const Path& path) { return {path, O_WRONLY | O_CREAT | O_APPEND}; }

void File::check(bool succeeded, const char* verb) const {
  if (!succeeded) check_path({errno, std::generic_category()}, verb, path_);
}

std::string File::read(std::size_t most) {
  std::string text;
  std::array<char, 1U << 16U> block{};
  while (text.size() < most) {
    const std::size_t wanted = std::min(block.size(), most - text.size());
    const ssize_t count =
        patiently([&] { return ::read(descriptor_.get(), block.data(), wanted); });
    check(count >= 0, "read");
    if (count == 0) break;
    text.append(block.data(), count);
  }
  return text;
}

bool File::read_at(std::int64_t offset, std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        patiently([&] { return pread(descriptor_.get(), bytes.data(), bytes.size(), offset); });
    check(count >= 0, "read");
    if (count == 0) return false;
    bytes = bytes.subspan(count);
    offset += count;
  }
  return true;
}

void File::write(std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    const ssize_t count =
        patiently([&] { return ::write(descriptor_.get(), rest.data(), rest.size()); });
    if (count < 0) {
      const std::error_code cause(errno, std::generic_category());
      const off_t written = std::ssize(text) - std::ssize(rest);
      if (written > 0) truncate(lseek(descriptor_.get(), -written, SEEK_CUR));
      check_path(cause, "write", path_);
    }
    rest.remove_prefix(count);
  }
}

void File::write_at(std::int64_t offset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        patiently([&] { return pwrite(descriptor_.get(), bytes.data(), bytes.size(), offset); });
    check(count >= 0, "write");
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void File::reserve() {
  const off_t size = lseek(descriptor_.get(), 0, SEEK_END);
  check(size >= 0, "write");
  if (patiently([&] { return fallocate(descriptor_.get(), 0, 0, size); }) == 0) return;
  check(errno != ENOSPC && errno != EDQUOT && errno != EFBIG, "write");

  std::error_code unknown;
  const fs::space_info space = fs::space(path_, unknown);
  if (!unknown && space.capacity > 0 && std::cmp_less(space.free, size)) {
    check_path(std::make_error_code(std::errc::no_space_on_device), "write", path_);
  }
}

void File::truncate(std::uintmax_t size) {
  check(patiently([&] { return ftruncate(descriptor_.get(), static_cast<off_t>(size)); }) == 0,
        "write");
}

void File::start_syncing() { sync_file_range(descriptor_.get(), 0, 0, SYNC_FILE_RANGE_WRITE); }

void File::sync() {
  // A file system that cannot sync a directory returns EINVAL, which is harmless.
  check(patiently([&] { return fsync(descriptor_.get()); }) == 0 || errno == EINVAL, "write");
}

std::string read_start(const Path& path, std::size_t most) {
  return File(path, O_RDONLY).read(most);
}

Path temporary_for(const Path& path) { return path.string() + ".partial"; }

void move_into_place(const Path& from, const Path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  check_path(error, "write", to);
  File(fs::absolute(to).parent_path(), O_RDONLY | O_DIRECTORY).sync();
}

void replace_file(const Path& path, std::string_view text) {
  const Path partial = temporary_for(path);
  File file(partial, O_WRONLY | O_CREAT | O_TRUNC);
  try {
    file.write(text);
    file.sync();
  } catch (const Failure&) {
    std::error_code ignored;
    fs::remove(partial, ignored);
    throw;
  }
  move_into_place(partial, path);
}

void replace_ending(const Path& path, std::string_view ending, std::string_view text) {
  File file(path, O_WRONLY);
  const std::uintmax_t size = fs::file_size(path);
  const auto start = static_cast<std::int64_t>(size - ending.size());
  try {
    file.write_at(start, std::as_bytes(std::span(text)));
  } catch (const Failure&) {
    file.truncate(size);
    file.write_at(start, std::as_bytes(std::span(ending)));
    throw;
  }
}

bool is_same_file(const Path& a, const Path& b) {
  std::error_code absent;
  return fs::equivalent(a, b, absent);
}

void make_directories(const Path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  check_path(error, "create", path);
}

void remove_file(const Path& path) {
  std::error_code error;
  fs::remove(path, error);
  check_path(error, "remove", path);
}

void check_standard_output() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
  throw Failure(
      "the command has finished, but not all of its standard output could be written; the disk "
      "may be full, or the file may have reached the limit of `ulimit -f`");
}

Error with_file_size_limit(const Error& error) {
  // HDF5 gives the cause of a failure only as text, so the message is all there is to go by.
  const std::string cause = std::make_error_code(std::errc::file_too_large).message();
  rlimit limit{};
  if (std::string_view(error.what()).find(cause) == std::string_view::npos ||
      getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
    return error;
  }
  return {error.status(),
          fmt::format("{}; this job's files are limited to {}, so raise `ulimit -f`", error.what(),
                      readable_bytes(static_cast<double>(limit.rlim_cur)))};
}

}  // namespace whorl
