// Computes the sizes of a Workspace's arrays, for allocating them and for estimating memory.
#pragma once

#include <algorithm>

#include "core/stored_modes.hpp"
#include "solver/backend/backend.hpp"

namespace whorl {

/// Sizes are in complex elements. A slot holds one field that is transformed along z only, as
/// [z][line]. A chunk is the z planes that pass through real space together, and a
/// batch is the whole chunks that are transposed among p ranks together.
struct WorkspaceSize {
  /// One batch is worked on, while the previous one leaves and the next one arrives.
  static constexpr int most_batches = 3;

  int slots;    ///< one for each input or product, whichever are more, and one spare
  Index slot;   ///< the size of one slot
  int batches;  ///< how many batches are held at a time, each with all fields
  Index batch;  ///< the size of one field of one batch

  Index dense_in;   ///< the dense array that the inverse y transform of a chunk writes
  Index dense_out;  ///< the dense array that the forward y transform of a chunk reads
  /// The two chunk buffers: each is a dense array, followed by the real side of its y-x transpose.
  Index chunk_in, chunk_out;
  Index cpu_slack;  ///< what a CPU adds to each of the two, as ProductPlanes asks
  /// A layout with a single chunk, such as that of a 2D flow, has a large chunk and no work to
  /// overlap its y-x transposes with. To save memory, each chunk buffer then serves as the real
  /// side of the other, at the price of copying the rank's own part.
  bool swaps_buffers;

  WorkspaceSize(const StoredModes& stored, int n_inputs, int n_products)
      : slots(std::max(n_inputs, n_products) + 1) {
    const Layout& layout = stored.layout();
    slot = layout.n[2] * stored.lines();
    batches = layout.z_split.parts > 1 ? std::min(layout.batches(), most_batches) : 0;
    batch = layout.batch_planes * stored.lines_of_all();
    swaps_buffers = layout.y_split.parts > 1 && layout.chunks() == 1;

    const int q = layout.y_split.parts;
    const Index per_y = Index{layout.pitch} * layout.chunk_planes;
    const Index real_side = q > 1 ? per_y * q * layout.y.count : 0;
    dense_in = per_y * layout.n[1] * n_inputs;
    dense_out = per_y * layout.n[1] * n_products;
    chunk_in = dense_in + real_side * n_inputs;
    chunk_out = dense_out + real_side * n_products;
    cpu_slack = q > 1 ? 0 : Index{layout.chunk_planes} * layout.n[1] * ProductPlanes::cpu_slack;
    if (swaps_buffers) {
      chunk_in = chunk_out = std::max(per_y * layout.n[1], real_side) * (slots - 1);
    }
  }

  Index slack(bool on_cpu) const { return on_cpu ? cpu_slack : 0; }
  Index arena() const { return slots * slot + batch * batches * (slots - 1); }
};

}  // namespace whorl
