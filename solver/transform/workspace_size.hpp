#pragma once

#include <algorithm>

#include "core/layout.hpp"

namespace whorl {

/// Of the arrays of a Workspace, in complex elements.
struct WorkspaceSize {
  /// One is worked on, while the last leaves and the next arrives.
  static constexpr int most_batches = 3;

  int slots;    ///< one per field in flight, and one spare
  Index slot;   ///< a half-transformed field
  int batches;  ///< that are held at a time, each with every field in flight
  Index batch;  ///< one field of one

  Index dense_in;   ///< what the middle inverse pass writes
  Index dense_out;  ///< what the middle forward pass reads
  /// The same, with the other side of the exchange among q behind it.
  Index chunk_in, chunk_out;
  /// A single chunk, as of a plane flow, has nothing to overlap its exchanges among q with, and is
  /// large. So the two buffers take turns as their sides, at the price of copying a rank's own
  /// part.
  bool swaps_buffers;

  WorkspaceSize(const Layout& layout, int n_inputs, int n_products)
      : slots(std::max(n_inputs, n_products) + 1),
        slot(Index{layout.n[2]} * layout.plane_size()),
        batches(layout.z_split.parts > 1 ? std::min(layout.batches(), most_batches) : 0),
        batch(Index{layout.batch_planes} * (2 * layout.cut[1] + 1) * layout.pitch),
        swaps_buffers(layout.y_split.parts > 1 && layout.chunks() == 1) {
    const int q = layout.y_split.parts;
    const Index per_y = Index{layout.pitch} * layout.chunk_planes;
    const Index real_side = q > 1 ? per_y * q * layout.y.count : 0;
    dense_in = per_y * layout.n[1] * n_inputs;
    dense_out = per_y * layout.n[1] * n_products;
    chunk_in = dense_in + real_side * n_inputs;
    chunk_out = dense_out + real_side * n_products;
    if (swaps_buffers)
      chunk_in = chunk_out = std::max(per_y * layout.n[1], real_side) * (slots - 1);
  }

  Index arena() const { return slots * slot + batch * batches * (slots - 1); }
};

}  // namespace whorl
