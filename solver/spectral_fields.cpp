#include "solver/spectral_fields.hpp"

#include <algorithm>
#include <vector>

namespace whorl {
namespace {

/// The number of this rank's columns that are retained, for each row of `planes`.
std::vector<int> row_lengths(const Grid& grid, const Layout& layout, Range planes) {
  std::vector<int> lengths;
  for (int plane = planes.first; plane < planes.end(); ++plane) {
    for (int row = 0; row < layout.my.size(); ++row) {
      const int retained = grid.retained_in_row(layout.my.mode(row), layout.mz.mode(plane));
      lengths.push_back(std::clamp(retained - layout.mx.first, 0, layout.mx.count));
    }
  }
  return lengths;
}

}  // namespace

ModeTable::ModeTable(Backend& backend, const Grid& grid, const Layout& layout)
    : row_lengths_(backend,
                   grid.retains(layout.cut) ? 0 : Index{layout.my.size()} * layout.mz.size()),
      map_{layout, grid.k_unit(), nullptr} {
  if (row_lengths_.size() > 0) {
    map_.row_lengths = row_lengths_.data();
    row_lengths_.upload(row_lengths(grid, layout, {0, layout.mz.size()}));
  }
}

template <class Real>
SpectralFields<Real>::SpectralFields(Backend& backend, const Grid& grid, const Layout& layout,
                                     int count)
    : grid_(grid), layout_(layout), values_(backend, count * layout.field_size()) {}

template <class Real>
Index SpectralFields<Real>::offset(int component, const ModeBlock& block) const {
  return component * layout_.field_size() + block.planes.first * layout_.plane_size();
}

template <class Real>
void SpectralFields<Real>::get(int component, const ModeBlock& block) const {
  if (block.values.empty()) return;
  const auto padded =
      values_.download(offset(component, block), block.planes.count * layout_.plane_size());
  auto value = block.values.begin();
  for (std::size_t row = 0; row < padded.size(); row += layout_.pitch) {
    for (int column = 0; column < layout_.mx.count; ++column) {
      *value++ = static_cast<Complex<double>>(padded[row + column]);
    }
  }
}

template <class Real>
void SpectralFields<Real>::set(int component, const ModeBlock& block) {
  if (block.values.empty()) return;
  const std::vector<int> lengths = row_lengths(grid_, layout_, block.planes);
  std::vector<Complex<Real>> padded(lengths.size() * layout_.pitch);
  for (std::size_t row = 0; row < lengths.size(); ++row) {
    for (int column = 0; column < lengths[row]; ++column) {
      padded[row * layout_.pitch + column] =
          static_cast<Complex<Real>>(block.values[row * layout_.mx.count + column]);
    }
  }
  values_.upload(padded, offset(component, block));
}

template class SpectralFields<float>;
template class SpectralFields<double>;

}  // namespace whorl
