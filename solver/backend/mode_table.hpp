// Builds and owns the tables by which kernels find the modes of a ragged layout.
#pragma once

#include "core/stored_modes.hpp"
#include "solver/backend/backend.hpp"
#include "solver/kernels/mode_map.hpp"

namespace whorl {

/// The columns and rows of the lines along z, as ModeMap numbers them, and the planes of modes.
Extent extent_of(const StoredModes& stored);

class ModeTable {
 public:
  /// Throws BadInput, on all ranks alike, if a ragged layout has too many lines to number.
  ModeTable(Backend& backend, const Grid& grid, const Layout& layout);

  /// The bytes that the tables take.
  static double bytes(const StoredModes& stored);

  const StoredModes& stored() const { return stored_; }
  const Layout& layout() const { return map_.layout; }
  const ModeMap& map() const { return map_; }
  /// Whether the box is sheared must be settled before any kernel that uses wavevectors is planned.
  void set_sheared(bool is_sheared) { map_.layout.is_sheared = is_sheared ? 1 : 0; }
  /// Kernels that are made from `map()` after this have the new wavevectors.
  void set_strain(double strain) { map_.strain = strain; }
  /// The extent of a loop over one field, which includes cells that are not retained.
  Extent extent() const { return extent_of(stored_); }
  /// The elements of one spectral field.
  Index field_size() const { return field_size_; }

 private:
  StoredModes stored_;
  Buffer<RaggedLine> lines_;
  Buffer<RaggedRow> rows_;
  ModeMap map_;
  Index field_size_;
};

}  // namespace whorl
