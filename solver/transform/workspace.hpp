// Holds the buffers and the MPI transposes that all pipelines share. Nothing in the buffers has to
// survive from one step to the next. workspace_size.hpp defines slots, chunks and batches.
#pragma once

#include <algorithm>
#include <limits>

#include "core/error.hpp"
#include "solver/backend/mode_table.hpp"
#include "solver/kernels/index_maps.hpp"
#include "solver/transform/workspace_size.hpp"
#include "solver/transpose/transpose.hpp"

namespace whorl {

/// Selects a chunk buffer: that of the inputs on their way to real space, or of the products on
/// their way back.
enum class Chunk { inputs, products };

template <class Real>
struct Workspace {
  Backend& backend;
  const ModeTable& modes;
  Layout layout;
  WorkspaceSize size;

  Buffer<Complex<Real>> arena{backend, size.arena()};  ///< the slots, and then the batches
  Buffer<Complex<Real>> chunk_in{backend, size.chunk_in + size.slack(backend.is_host())};
  Buffer<Complex<Real>> chunk_out{backend, size.chunk_out + size.slack(backend.is_host())};
  Transpose transpose;

  Workspace(Backend& machine, const Communicator& ranks, const ModeTable& table, int n_inputs,
            int n_products, const Transport& transport = {})
      : backend(machine),
        modes(table),
        layout(with_countable_rows(table.layout())),
        size(table.stored(), n_inputs, n_products),
        transpose(backend, ranks, layout, sizeof(Complex<Real>), transport) {}

  /// Zeroes the buffers, and must be called after planning. Padding is transformed along with the
  /// data, so values that planning and the self-tests left there could grow until they overflow.
  void clear() {
    arena.zero();
    chunk_in.zero();
    chunk_out.zero();
  }

  Fields<Real> slots() const { return {arena.data(), size.slot}; }
  std::span<std::byte> slot_bytes(int first, int count) const {
    const std::size_t bytes = size.slot * sizeof(Complex<Real>);
    return arena.bytes().subspan(first * bytes, count * bytes);
  }
  /// Returns all the memory that a YMap of `fields` fields can access.
  std::span<std::byte> y_map_bytes(int fields) const {
    return size.batches > 0 ? arena.bytes().subspan(slot_bytes(0, 1).size())
                            : slot_bytes(1, fields);
  }

  Fields<Real> batch(int number) const {
    const Index place = Index{number % WorkspaceSize::most_batches} * (size.slots - 1);
    return {slots()[size.slots] + place * size.batch, size.batch};
  }

  /// The shapes of the z transforms of one field, and of the y transforms of a chunk. See `y_map`
  /// for `share`.
  PassShape z_shape(const Layout& share) const {
    const Extent lines = modes.extent();
    return {precision_of<Real>,
            share.n[2],
            lines.columns,
            1,
            lines.rows,
            std::min(share.cut[2], share.n[2] / 2),
            share.is_ragged() ? lines.columns : share.used_columns()};
  }
  static PassShape y_shape(const Layout& share, int fields) {
    return {precision_of<Real>,  share.n[1],
            share.pitch,         fields,
            share.chunk_planes,  std::min(share.cut[1], share.n[1] / 2),
            share.used_columns()};
  }

  /// Returns the map of one chunk's y transforms. `share` may differ from `layout`: the diagnostics
  /// use smaller chunks, and sometimes a coarser grid.
  YMap<Real> y_map(const Layout& share, int chunk) const {
    const int plane = chunk * share.chunk_planes;
    return {share, modes.map().rows, slots().from(1), plane,
            size.batches > 0 ? batch(plane / share.batch_planes) : Fields<Real>{}};
  }

  /// Returns all the memory that an XMap can access.
  std::span<std::byte> x_map_bytes(Chunk chunk) const {
    return ((chunk == Chunk::inputs) != size.swaps_buffers ? chunk_in : chunk_out).bytes();
  }

  XMap<Real> x_map(const Layout& share, Chunk chunk, int fields) const {
    const Index per_y = Index{share.chunk_planes} * fields * share.pitch;
    const Fields<Real> blocks{real_side(chunk), share.y.count * per_y};
    return {share,
            size.swaps_buffers ? blocks[share.among_q()] : dense(chunk) + share.y.first * per_y,
            blocks};
  }

  /// Starts the y-x transpose of a chunk: the inputs towards real space, or the products towards
  /// spectral space.
  Signal start_among_q(Chunk chunk, const TransposePlan& transpose_plan) {
    const Direction direction =
        chunk == Chunk::inputs ? Direction::to_real_space : Direction::to_spectral_space;
    if (size.swaps_buffers && transpose_plan.own_spectral_side.count > 0) {
      Complex<Real>* from = dense(chunk) + transpose_plan.own_spectral_side.first;
      Complex<Real>* to = real_side(chunk) + transpose_plan.own_real_side.first;
      if (direction == Direction::to_spectral_space) std::swap(from, to);
      backend.copy(from, to, transpose_plan.own_spectral_side.count * sizeof(Complex<Real>));
    }
    return transpose.start(Among::q, direction, transpose_plan, as_bytes({dense(chunk), 0}),
                           as_bytes({real_side(chunk), 0}), 1);
  }

  /// Starts the z-y transpose of batch `number`, for the first `fields` fields in the slots.
  Signal start_among_p(const Layout& share, int number, Direction direction, int fields) {
    if (size.batches == 0 || number >= share.batches()) return at_once;
    return transpose.start(Among::p, direction, plan_zy_transpose(share, modes.stored(), number),
                           as_bytes(slots().from(1)), as_bytes(batch(number)), fields);
  }

 private:
  /// Returns `share`, after checking that its row indices fit in the `unsigned` that YMap uses. All
  /// ranks reach the same verdict.
  static Layout with_countable_rows(const Layout& share) {
    const Index rows = 2 * std::max(Index{share.n[2]} * share.my_split.largest(),
                                    Index{share.batch_planes} * (share.cut[1] + 1));
    if (rows > std::numeric_limits<unsigned>::max()) {
      throw BadInput("a rank would hold more than 2^32 rows of a field; use more ranks");
    }
    return share;
  }

  Complex<Real>* dense(Chunk chunk) const {
    return (chunk == Chunk::inputs ? chunk_in : chunk_out).data();
  }
  Complex<Real>* real_side(Chunk chunk) const {
    if (size.swaps_buffers) return dense(chunk == Chunk::inputs ? Chunk::products : Chunk::inputs);
    return dense(chunk) + (chunk == Chunk::inputs ? size.dense_in : size.dense_out);
  }
  static Arrays<std::byte> as_bytes(Fields<Real> fields) {
    return {reinterpret_cast<std::byte*>(fields.data),
            fields.stride * Index{sizeof(Complex<Real>)}};
  }
};

}  // namespace whorl
