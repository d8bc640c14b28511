// Builds the table of retained modes, and copies blocks of modes between the host and a back end.
#include "solver/backend/spectral_fields.hpp"

#include <algorithm>
#include <vector>

namespace whorl {
namespace {

/// How many of this rank's columns are retained in the row (my, mz) of `m`. The retained columns
/// are always the first of a row.
int row_length(const Grid& grid, Range mx, Vec3<int> m) {
  if (grid.retains({mx.end() - 1, m[1], m[2]})) return mx.count;
  if (!grid.retains({mx.first, m[1], m[2]})) return 0;
  return grid.retained().count_in_row(m[1], m[2]) - mx.first;
}

}  // namespace

ModeTable::ModeTable(Backend& backend, const Grid& grid, const Layout& layout)
    : row_lengths_(backend,
                   grid.retains(layout.cut) ? 0 : Index{layout.my.size()} * layout.mz.size()),
      map_{layout, grid.k_unit(), nullptr} {
  if (row_lengths_.size() == 0) return;
  std::vector<int> lengths;
  lengths.reserve(row_lengths_.size());
  for (int plane = 0; plane < layout.mz.size(); ++plane) {
    for (int row = 0; row < layout.my.size(); ++row) {
      lengths.push_back(
          row_length(grid, layout.mx, {0, layout.my.mode(row), layout.mz.mode(plane)}));
    }
  }
  row_lengths_.upload(lengths);
  map_.row_lengths = row_lengths_.data();
}

template <class Real>
SpectralFields<Real>::SpectralFields(Backend& backend, const Grid& grid, const Layout& layout,
                                     int count)
    : backend_(&backend),
      grid_(grid),
      layout_(layout),
      values_(backend, count * layout.field_size()) {}

template <class Real>
std::span<Complex<Real>> SpectralFields<Real>::stored(int component, const ModeBlock& block) const {
  const Index rows = Index{block.planes.count} * block.rows.count;
  return {fields()[component] + layout_.mode_index(0, block.rows.first, block.planes.first),
          static_cast<std::size_t>(rows * layout_.pitch)};
}

template <class Real>
Complex<Real>* SpectralFields<Real>::within_reach(std::span<Complex<Real>> rows) const {
  if (backend_->is_host()) return rows.data();
  if (staging_bytes_ < rows.size_bytes()) {
    staging_ = backend_->allocate_staging(rows.size_bytes());
    staging_bytes_ = rows.size_bytes();
  }
  return static_cast<Complex<Real>*>(staging_.get());
}

template <class Real>
void SpectralFields<Real>::get(int component, const ModeBlock& block) const {
  if (block.values.empty()) return;
  const std::span<Complex<Real>> rows = stored(component, block);
  Complex<Real>* row = within_reach(rows);
  if (row != rows.data()) backend_->copy(rows.data(), row, rows.size_bytes());
  block.for_each_row([&](Vec3<int> /*m*/, std::span<Complex<double>> values) {
    std::transform(row, row + values.size(), values.begin(),
                   [](Complex<Real> z) { return static_cast<Complex<double>>(z); });
    row += layout_.pitch;
  });
}

template <class Real>
void SpectralFields<Real>::set(int component, const ModeBlock& block) {
  if (block.values.empty()) return;
  const std::span<Complex<Real>> rows = stored(component, block);
  Complex<Real>* const first = within_reach(rows);
  Complex<Real>* row = first;
  block.for_each_row([&](Vec3<int> m, std::span<const Complex<double>> values) {
    const auto retained = values.first(row_length(grid_, layout_.mx, m));
    std::ranges::transform(retained, row,
                           [](Complex<double> z) { return static_cast<Complex<Real>>(z); });
    std::fill(row + retained.size(), row + layout_.pitch, Complex<Real>{});
    row += layout_.pitch;
  });
  if (first != rows.data()) backend_->copy(first, rows.data(), rows.size_bytes());
}

template class SpectralFields<float>;
template class SpectralFields<double>;

}  // namespace whorl
