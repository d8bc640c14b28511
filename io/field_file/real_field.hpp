// This file declares a field that is stored as values at grid points: in a snapshot, or in another
// program's HDF5, netCDF-4, .npy or raw files.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/field_file/hdf5_contents.hpp"
#include "io/field_file/stored_component.hpp"

namespace whorl {

/// It is open on this rank alone. Failures name the file, the cause and the keys to set.
class RealField {
 public:
  /// `names` are those of the wanted components, such as ux, uy and uz. This reads no values.
  RealField(FieldSource source, const std::vector<std::string>& names, const WantedGrid& grid);

  /// A plane flow may lack its z component.
  std::span<const StoredComponent> components() const { return components_; }
  /// In x, y, z order, and without repeated endpoints.
  Vec3<int> n() const { return components_.front().n(); }
  /// The lowest, if the components differ in it.
  Precision precision() const;
  const SnapshotAttributes& attributes() const { return attributes_; }
  /// Whether neither the keys nor the file say in what order x, y and z are.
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
  /// The components that an HDF5 file has by name at its root. Empty if keys pick out one field.
  std::vector<std::string> names;
  /// How many components the field has that keys pick out, or a .npy or raw file holds.
  int unnamed_components = 0;
  SnapshotAttributes attributes{};
};

SourceContents contents_of(const FieldSource& source);

}  // namespace whorl
