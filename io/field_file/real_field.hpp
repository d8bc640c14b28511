// RealField reads a field that is stored as values at grid points: in a snapshot, or in another
// program's HDF5, netCDF-4, .npy or raw files.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/field_file/hdf5_contents.hpp"
#include "io/field_file/stored_component.hpp"

namespace whorl {

/// A field that is open on this rank alone. Failures name the file, the cause and the keys to set.
class RealField {
 public:
  /// Opens the components `names`, such as ux, uy and uz, without reading their values.
  RealField(FieldSource source, const std::vector<std::string>& names, const WantedGrid& grid);

  /// Returns the components. A 2D flow may have no z component.
  std::span<const StoredComponent> components() const { return components_; }
  /// Returns the numbers of points along x, y and z, not counting repeated endpoints.
  Vec3<int> n() const { return components_.front().n(); }
  /// Returns the lowest precision among the components.
  Precision precision() const;
  const SnapshotAttributes& attributes() const { return attributes_; }
  /// Returns whether the order of x, y and z was assumed, as neither the keys nor the file give it.
  bool is_of_unknown_order() const;

  /// Throws unless the whole field is on the disk and its ends agree with `endpoint`. It reads a
  /// few values, so one rank is enough. Returns notes on how the field was understood.
  std::vector<std::string> verify() const;

 private:
  void check_order() const;

  FieldSource source_;
  WantedGrid grid_;
  std::vector<StoredComponent> components_;
  SnapshotAttributes attributes_;
};

/// What `compare` can find in a source before it knows which field it wants.
struct SourceContents {
  /// The names of the components at an HDF5 file's root. It is empty if `dataset` selects a field.
  std::vector<std::string> names;
  /// The number of components of a field that `dataset` selects, or that a .npy or raw file holds.
  int unnamed_components = 0;
  SnapshotAttributes attributes{};
};

SourceContents contents_of(const FieldSource& source);

}  // namespace whorl
