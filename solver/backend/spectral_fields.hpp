// Holds a rank's spectral fields in a back end's memory, with the table of which modes are
// retained.
#pragma once

#include "core/grid.hpp"
#include "core/streams.hpp"
#include "solver/backend/backend.hpp"
#include "solver/kernels/modes.hpp"

namespace whorl {

/// Owns the table of row lengths that a ModeMap points to.
class ModeTable {
 public:
  ModeTable(Backend& backend, const Grid& grid, const Layout& layout);

  const ModeMap& map() const { return map_; }
  /// The extent of a loop over one field, including the padding at the end of each row.
  Extent extent() const {
    return {map_.layout.pitch, map_.layout.my.size(), map_.layout.mz.size()};
  }

 private:
  Buffer<int> row_lengths_;
  ModeMap map_;
};

/// A rank's share of some spectral fields. Each is stored as [plane: mz][row: my][column: mx], and
/// its rows are `layout.pitch` elements apart.
template <class Real>
class SpectralFields : public ModeStore {
 public:
  SpectralFields(Backend& backend, const Grid& grid, const Layout& layout, int count);

  Fields<Real> fields() const { return {values_.data(), layout_.field_size()}; }

  const Layout& layout() const override { return layout_; }
  void get(int component, const ModeBlock& block) const override;
  void set(int component, const ModeBlock& block) override;

 private:
  /// The rows of a block, with their padding, in the back end's memory.
  std::span<Complex<Real>> stored(int component, const ModeBlock& block) const;
  /// Returns memory in which the host can work on `rows`: the rows themselves on a CPU, and a
  /// staging buffer on a GPU.
  Complex<Real>* within_reach(std::span<Complex<Real>> rows) const;

  Backend* backend_;
  Grid grid_;
  Layout layout_;
  Buffer<Complex<Real>> values_;
  mutable Memory staging_;
  mutable std::size_t staging_bytes_ = 0;
};

extern template class SpectralFields<float>;
extern template class SpectralFields<double>;

}  // namespace whorl
