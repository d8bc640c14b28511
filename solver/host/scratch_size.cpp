// Adds up the buffers of the plans in simd/ and fftw/. The tests of planning/footprint.hpp compare
// the sums with what those plans allocate.
#include "solver/host/scratch_size.hpp"

#include <algorithm>

#include "solver/backend/lengths.hpp"
#include "solver/host/fftw/passes.hpp"
#include "solver/host/simd/fft.hpp"
#include "solver/kernels/index_maps.hpp"

namespace whorl::host {

ScratchSize::ScratchSize(const Layout& layout, Precision precision)
    : layout_(layout),
      precision_(precision),
      lanes_(vector_bytes(instruction_set()) / static_cast<int>(real_bytes(precision))) {}

Index ScratchSize::pass(int length, int columns) const {
  if (is_fast_length(length)) return own_worker(length, 1);
  return 2 * with_real(precision_, [&]<class Real>(Real) {
           return FftwTiles<Real>({precision_, length, columns, 1, 1}).size();
         });
}

Index ScratchSize::update(int columns, int fields) const {
  const int length = layout_.n[2];
  if (is_fast_length(length)) return own_worker(length, fields);
  return pass(length, columns) + Index{std::min(most_fftw_lines, columns)} * length * fields;
}

Index ScratchSize::along_y_and_x(int n_inputs, int n_products) const {
  const Index along_y = 2 * pass(layout_.n[1], layout_.used_columns());
  if (!is_fast_length(layout_.n[0])) return along_y + fftw_product(n_inputs, n_products);

  const Index plans = along_y + own_product(n_inputs, n_products);
  const int row = ceil_div(layout_.cut[0] + 1, lanes_ / 2) * (lanes_ / 2);
  const bool stages_rows = layout_.mx_split.parts > 1 || row > layout_.pitch;
  if (stages_rows) return plans + Index{2} * lanes_ * row;
  const bool takes_planes = is_fast_length(layout_.n[1]) && layout_.chunk_planes >= thread_count();
  return takes_planes ? 2 * plans : plans;
}

/// A Worker has a tile for each field, and a LineAccess for reading and another for writing.
Index ScratchSize::own_worker(int length, int fields) const {
  const auto per_run = static_cast<Index>(sizeof(Run<void>) / complex_bytes(precision_));
  const Index access = Index{length + 1} * lanes_ + 2 * per_run * length;
  return fields * own_tile(length) + 2 * access;
}

Index ScratchSize::own_tile(int length) const {
  const simd::Blocks blocks = simd::blocks_of(length);
  return Index{blocks.count} * blocks.gap * lanes_;
}

/// A TileProduct has a tile for each field, and one block of each input in real space.
Index ScratchSize::own_product(int n_inputs, int n_products) const {
  const Index block = Index{simd::blocks_of(layout_.n[0]).length + 1} * lanes_;
  return std::max(n_inputs, n_products) * own_tile(layout_.n[0]) + n_inputs * block;
}

/// An FftwProduct has two half spectra, two whole ones, and a line of each input and product.
Index ScratchSize::fftw_product(int n_inputs, int n_products) const {
  const Index length = layout_.n[0];
  return Index{2} * (XMap<double>::last_stored(layout_) + 1) + (2 + n_inputs + n_products) * length;
}

}  // namespace whorl::host
