// This file checks that a dataset's values really are on the disk. HDF5 returns the fill value, and
// no error, for a chunk that was never written, for a virtual dataset whose source is missing, and
// beyond the end of an external file.

#include <cstdlib>
#include <map>
#include <sstream>

#include "core/format.hpp"
#include "io/hdf5/common.hpp"

namespace whorl::hdf5 {
namespace {

constexpr const char* unwritten_remedy =
    "so HDF5 would give its fill value; write every value, zeros included";

/// The first and the last element, along each index, of what is selected in a space.
struct Corners {
  std::vector<hsize_t> first, last;

  explicit Corners(const Id& space)
      : first(check(H5Sget_simple_extent_ndims(space.get()))), last(first) {
    check(H5Sget_select_bounds(space.get(), first.data(), last.data()));
  }

  void select_in(const Id& space, H5S_seloper_t operation) const {
    std::vector<hsize_t> count(first.size());
    for (std::size_t i = 0; i < count.size(); ++i) count[i] = last[i] - first[i] + 1;
    check(
        H5Sselect_hyperslab(space.get(), operation, first.data(), nullptr, count.data(), nullptr));
  }

  bool fit_in(const std::vector<hsize_t>& extent) const {
    return std::ranges::equal(last, extent, std::less{});
  }
};

Path file_of(hid_t object) {
  return name_from([&](char* into, std::size_t size) { return H5Fget_name(object, into, size); });
}

/// Returns the folders listed in one of HDF5's environment variables. ${ORIGIN} stands for the
/// folder of `file`.
std::vector<Path> prefixes_in(const char* variable, const Path& file) {
  constexpr std::string_view origin = "${ORIGIN}";
  const char* text = std::getenv(variable);
  std::istringstream stream(text != nullptr ? text : "");
  std::vector<Path> prefixes;
  for (std::string prefix; std::getline(stream, prefix, ':');) {
    if (prefix.starts_with(origin)) {
      prefix.replace(0, origin.size(), std::filesystem::absolute(file).parent_path().string());
    }
    prefixes.emplace_back(prefix);
  }
  return prefixes;
}

/// Looks for a virtual dataset's source file in the order that H5Pset_virtual documents.
Path find_source(const Path& name, const Path& file) {
  if (name == ".") return file;
  std::error_code unknown;
  if (name.is_absolute() && std::filesystem::exists(name, unknown)) return name;
  std::vector<Path> folders = prefixes_in("HDF5_VDS_PREFIX", file);
  folders.insert(folders.end(),
                 {file.parent_path(), "", std::filesystem::canonical(file, unknown).parent_path()});
  for (const Path& folder : folders) {
    const Path candidate = folder / (name.is_absolute() ? name.filename() : name);
    if (std::filesystem::exists(candidate, unknown)) return candidate;
  }
  throw Failure("the file is missing; put it beside {}, or name its folder in HDF5_VDS_PREFIX",
                file.filename().string());
}

/// A source's name has %% for a percent sign. Returns nothing if it has %b, which stands for a
/// series of names: HDF5 then ends the virtual dataset where the series ends.
std::optional<std::string> literal_name(const std::string& pattern) {
  std::string name;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '%' && pattern[++i] == 'b') return std::nullopt;
    name += pattern[i];
  }
  return name;
}

void check_chunks(hid_t dataset, const Id& properties, const Corners& wanted) {
  const int rank = static_cast<int>(wanted.first.size());
  std::vector<hsize_t> chunk(rank);
  check(H5Pget_chunk(properties.get(), rank, chunk.data()));
  std::vector<hsize_t> start(rank);
  for (int i = 0; i < rank; ++i) start[i] = wanted.first[i] / chunk[i] * chunk[i];

  std::vector<hsize_t> corner = start;
  for (int index = 0; index >= 0;) {
    if (hsize_t bytes = 0;
        H5Dget_chunk_storage_size(dataset, corner.data(), &bytes) < 0 || bytes == 0) {
      throw Failure("its chunk at ({}) was never written, {}", fmt::join(corner, ", "),
                    unwritten_remedy);
    }
    for (index = rank - 1; index >= 0; --index) {
      corner[index] += chunk[index];
      if (corner[index] <= wanted.last[index]) break;
      corner[index] = start[index];
    }
  }
}

/// `bytes` is the size of the whole dataset, which the files hold one after another.
void check_external_files(hid_t dataset, const Id& properties, hsize_t bytes) {
  const std::vector<Path> prefixes = prefixes_in("HDF5_EXTFILE_PREFIX", file_of(dataset));
  for (int i = 0; i < H5Pget_external_count(properties.get()) && bytes > 0; ++i) {
    std::vector<char> name(4096);
    off_t offset = 0;
    hsize_t room = 0;
    check(H5Pget_external(properties.get(), i, name.size() - 1, name.data(), &offset, &room));
    const Path path = (prefixes.empty() ? Path() : prefixes.front()) / name.data();
    std::error_code missing;
    const std::uintmax_t size = std::filesystem::file_size(path, missing);
    if (missing) {
      throw Failure(
          "its values are in the external file {}, which is missing; HDF5 looks in the working "
          "directory, or in the folder that HDF5_EXTFILE_PREFIX names",
          path.string());
    }
    const hsize_t used = std::min(room, bytes);
    if (size < offset + used) {
      throw Failure("its values are in the external file {}, which is truncated: {} bytes of {}",
                    path.string(), size, offset + used);
    }
    bytes -= used;
  }
}

}  // namespace

/// Follows a dataset to wherever its values are, through any virtual datasets on the way.
class StorageCheck {
 public:
  void require(const Dataset& dataset, const Corners& wanted, int depth = 0) {
    const Id properties = own(H5Dget_create_plist(dataset.id()));
    const H5D_layout_t layout = check(H5Pget_layout(properties.get()));
    if (layout == H5D_VIRTUAL) return require_sources(dataset, properties, wanted, depth);
    if (layout == H5D_CHUNKED) return check_chunks(dataset.id(), properties, wanted);
    if (check(H5Pget_external_count(properties.get())) > 0) {
      hsize_t bytes = dataset.element_type().bytes;
      for (const hsize_t size : dataset.extent()) bytes *= size;
      return check_external_files(dataset.id(), properties, bytes);
    }
    if (H5Dget_storage_size(dataset.id()) == 0) {
      throw Failure("it was never written, {}", unwritten_remedy);
    }
  }

  std::vector<File> take_files() {
    std::vector<File> files;
    for (auto& [path, file] : files_) files.push_back(std::move(file));
    return files;
  }

 private:
  void require_sources(const Dataset& dataset, const Id& properties, const Corners& wanted,
                       int depth) {
    constexpr int deepest = 8;
    if (depth == deepest) throw Failure("virtual datasets are nested over {} deep", deepest);
    const Id space = own(H5Dget_space(dataset.id()));
    wanted.select_in(space, H5S_SELECT_SET);
    hssize_t uncovered = check(H5Sget_select_npoints(space.get()));

    std::size_t mappings = 0;
    check(H5Pget_virtual_count(properties.get(), &mappings));
    for (std::size_t i = 0; i < mappings; ++i) {
      const Id part = own(H5Pget_virtual_vspace(properties.get(), i));
      const hssize_t whole = H5Sget_select_npoints(part.get());  // negative if it is unlimited
      wanted.select_in(part, H5S_SELECT_AND);
      const hssize_t points = check(H5Sget_select_npoints(part.get()));
      if (points > 0) require_source(dataset, properties, i, whole, points, depth);
      uncovered -= points;
    }
    if (uncovered > 0) {
      throw Failure("it is a virtual dataset, and {} of its values have no source", uncovered);
    }
  }

  /// Checks one source of a virtual dataset. The source supplies `mapped` values, of which `wanted`
  /// will be read. If only a part is wanted, such as one frame, the rest need not be written yet.
  /// HDF5 1.10 cannot tell which part that is, so then only the source's first value is required.
  void require_source(const Dataset& dataset, const Id& properties, std::size_t mapping,
                      hssize_t mapped, hssize_t wanted, int depth) {
    const auto file_name = literal_name(name_from([&](char* into, std::size_t size) {
      return H5Pget_virtual_filename(properties.get(), mapping, into, size);
    }));
    const auto name = literal_name(name_from([&](char* into, std::size_t size) {
      return H5Pget_virtual_dsetname(properties.get(), mapping, into, size);
    }));
    if (!file_name || !name) return;
    try {
      const File& file = opened(find_source(*file_name, file_of(dataset.id())));
      if (!file.has(*name) || !file.is_dataset(*name)) throw Failure("the dataset is missing");
      const Dataset source = file.dataset(*name);
      const Id taken = own(H5Pget_virtual_srcspace(properties.get(), mapping));
      const bool is_whole = H5Sget_select_type(taken.get()) == H5S_SEL_ALL;
      if (mapped < 0) return;  // The mapping grows with the source.
      const Id space = own(is_whole ? H5Dget_space(source.id()) : H5Scopy(taken.get()));
      Corners corners(space);
      if (!corners.fit_in(source.extent()) || H5Sget_select_npoints(space.get()) != mapped) {
        throw Failure("its shape is not the one that was mapped");
      }
      if (wanted < mapped) corners.last = corners.first;
      require(source, corners, depth + 1);
    } catch (const Failure& failure) {
      if (depth > 0) throw;
      throw Failure("it is a virtual dataset, and its source {} in {} cannot be read: {}", *name,
                    *file_name, failure.what());
    }
  }

  const File& opened(const Path& path) {
    if (!files_.contains(path)) files_.emplace(path, File::open_to_read_buffered(path));
    return files_.at(path);
  }

  std::map<Path, File> files_;
};

bool Dataset::is_virtual() const {
  return check(H5Pget_layout(own(H5Dget_create_plist(id())).get())) == H5D_VIRTUAL;
}

std::vector<File> Dataset::require_stored(std::span<const Range> block) const {
  StorageCheck storage;
  storage.require(*this, Corners(select_block(id(), block)));
  return storage.take_files();
}

}  // namespace whorl::hdf5
