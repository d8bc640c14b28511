// This file finds out what an HDF5 or a netCDF-4 file holds, without reading any field.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/portable.hpp"
#include "io/file/files.hpp"

namespace whorl {

namespace hdf5 {
class File;
}

/// The attributes of a snapshot. A file from another program may have none of them.
struct SnapshotAttributes {
  std::optional<double> time;
  std::optional<Vec3<double>> length;
  std::optional<Vec3<double>> corner;  ///< the first point, as a fraction of each side
};

/// Lists and inspects the datasets of a file. Failures name the file and the cause.
class Hdf5Contents {
 public:
  explicit Hdf5Contents(Path path);

  /// Returns how many indices a dataset of real numbers has, or 0 if there is no such dataset.
  int rank_of(const std::string& name) const;
  /// Returns the names of the real datasets at the root that have at least two indices.
  std::vector<std::string> arrays_at_root() const;
  SnapshotAttributes attributes() const;

  /// Lists the datasets, in groups too: "ux and uy (real, of shape (16, 16)); x (real, of ...)".
  std::string listing() const;
  /// Returns a value of the key `dataset` that might suit a field with that number of components.
  std::string example_of_dataset(int components) const;

 private:
  Path path_;
  std::shared_ptr<hdf5::File> file_;
};

}  // namespace whorl
