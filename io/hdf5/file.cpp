// This file opens and closes HDF5 files, and extracts a short message from HDF5's error stack.
#include <array>
#include <cstdio>
#include <cstdlib>

#include "io/hdf5/common.hpp"

namespace whorl::hdf5 {
namespace {

Id file_access() {
  check(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr));
  Id access = own(H5Pcreate(H5P_FILE_ACCESS));
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
  // Locks are not needed, because a file gets its name only when it is complete. Many parallel file
  // systems do not support them.
  check(H5Pset_file_locking(access.get(), false, true));
#endif
  return access;
}

}  // namespace

/// Uses the innermost entry of the error stack, or just the system's message if the entry quotes
/// one.
std::string cause() {
  // The callback copies into a fixed buffer, because it must not throw.
  using Words = std::array<char, 2048>;
  Words words{"HDF5 gives no reason"};
  const auto take_innermost = [](unsigned depth, const H5E_error2_t* error, void* into) -> herr_t {
    if (depth > 0 || error->desc == nullptr) return 0;
    Words& copy = *static_cast<Words*>(into);
    std::snprintf(copy.data(), copy.size(), "%s", error->desc);
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_innermost, &words);
  std::string text = words.data();

  if (text.starts_with("file signature not found")) return "it is not an HDF5 file";
  if (text.starts_with("truncated file")) return "it is truncated";
  if (text.find("checksum") != std::string::npos) return "its metadata do not match their checksum";

  const std::string_view opening = "error message = '";
  if (const auto start = text.find(opening); start != std::string::npos) {
    text.erase(0, start + opening.size());
    return text.substr(0, text.find('\''));
  }
  return text.substr(0, text.find('\n'));
}

File File::create(const Path& path) {
  const Id access = file_access();
  check(H5Pset_libver_bounds(access.get(), H5F_LIBVER_V18, H5F_LIBVER_V18));
  return File(own(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.get())));
}

File File::open_to_read(const Path& path) {
  const Id access = file_access();
  // Turn off data sieving, which would read 64 kB for each row. A pencil's rows have only a few
  // hundred bytes.
  check(H5Pset_sieve_buf_size(access.get(), 0));
  return File(own(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.get())));
}

File File::open_to_read_buffered(const Path& path) {
  return File(own(H5Fopen(path.c_str(), H5F_ACC_RDONLY, file_access().get())));
}

File File::open_to_write(const Path& path) {
  return File(own(H5Fopen(path.c_str(), H5F_ACC_RDWR, file_access().get())));
}

File File::open_to_write(const Path& path, [[maybe_unused]] const Communicator& ranks) {
  const Id access = file_access();
#ifdef H5_HAVE_PARALLEL
  check(H5Pset_fapl_mpio(access.get(), ranks.handle(), MPI_INFO_NULL));
#endif
  return File(own(H5Fopen(path.c_str(), H5F_ACC_RDWR, access.get())));
}

void File::close() { check(H5Fclose(owner().take())); }

bool has_signature(const Path& path) {
  check(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr));
  return H5Fis_hdf5(path.c_str()) > 0;
}

void start() {
  // HDF5 1.10 opens a virtual dataset's sources with locks, whatever file_access() asks for. If a
  // source is already open without them, that fails, and it is silently read as zeros.
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
  H5dont_atexit();
  H5open();
}

bool is_parallel() {
#ifdef H5_HAVE_PARALLEL
  return true;
#else
  return false;
#endif
}

std::string library() {
  return fmt::format("HDF5 {}.{}.{} ({})", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE,
                     is_parallel() ? "parallel" : "serial");
}

}  // namespace whorl::hdf5
