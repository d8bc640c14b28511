// This file recognises the formats that whorl reads, and names those that it does not.
#include "io/field_file/file_format.hpp"

#include "core/error.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/field_file/binary_array.hpp"
#include "io/hdf5/hdf5.hpp"

namespace whorl {
namespace {

[[noreturn]] void refuse_unknown_format(const Path& path, const std::string& start) {
  if (start.starts_with("CDF")) {
    throw Failure(
        "{0} is a classic netCDF-3 file, and whorl reads only netCDF-4; convert it with `nccopy -k "
        "nc4 {0} new.nc`, or write it with format=\"NETCDF4\"",
        path.string());
  }
  if (start.starts_with("PK\3\4")) {
    throw Failure(
        "{} is a zip archive, such as a .npz file; unzip it, and name the .npy files in it",
        path.string());
  }
  throw Failure(
      "cannot read {}: it is not an HDF5 file, a netCDF-4 file or a .npy file; if its {} bytes are "
      "a raw array, set `shape` and `type`, as in shape = [64, 64, 64] and type = \"float32\"",
      path.string(), std::filesystem::file_size(path));
}

FileFormat format_of_file(const Path& path, const FieldSource& source) {
  std::error_code unknown;
  const bool is_plain = std::filesystem::is_regular_file(path, unknown);
  const std::string start = is_plain ? read_start(path, npy_signature.size()) : "";
  // is_checkpoint also throws the right error for a missing file, an empty file or a directory.
  if (start.empty() || hdf5::has_signature(path)) {
    return is_checkpoint(path) ? FileFormat::checkpoint : FileFormat::hdf5;
  }
  if (start == npy_signature) return FileFormat::npy;
  if (!source.shape || !source.type) refuse_unknown_format(path, start);
  return FileFormat::raw;
}

bool key_applies(const std::string& key, FileFormat format) {
  if (key == "shape" || key == "type") return format == FileFormat::raw;
  if (key == "dataset" || key == "coordinates") return format == FileFormat::hdf5;
  return format != FileFormat::checkpoint;
}

const char* name_of_format(FileFormat format) {
  if (format == FileFormat::checkpoint) return "a checkpoint";
  if (format == FileFormat::hdf5) return "an HDF5 or netCDF-4 file";
  return format == FileFormat::npy ? "a .npy file" : "a raw file";
}

}  // namespace

FileFormat format_of(const FieldSource& source) {
  const Path& first = source.paths.front();
  const FileFormat format = format_of_file(first, source);
  for (const Path& path : std::span(source.paths).subspan(1)) {
    if (const FileFormat other = format_of_file(path, source); other != format) {
      throw Failure("{} is {}, and {} is {}; the files in `path` must have one format",
                    first.string(), name_of_format(format), path.string(), name_of_format(other));
    }
  }
  if (format == FileFormat::checkpoint && source.paths.size() > 1) {
    throw Failure("{} is a checkpoint, which holds every component; name it alone", first.string());
  }
  for (const auto& [key, value] : source.layout_keys()) {
    if (key_applies(key, format)) continue;
    throw Failure("{} is {}, to which `{}` does not apply", first.string(), name_of_format(format),
                  key);
  }
  return format;
}

bool is_written_by_whorl(const Path& path) {
  try {
    const hdf5::File file = hdf5::File::open_to_read(path);
    // A snapshot that xarray has rewritten keeps whorl's attributes, but may be in another order.
    return file.has_attribute("whorl_version") && !file.has_attribute("_NCProperties");
  } catch (const Failure&) {
    return false;
  }
}

}  // namespace whorl
