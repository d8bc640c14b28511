// Overlaps the z-y transpose, among p ranks, with the work of one sweep through real space. The
// transpose goes one batch of z planes at a time: while a rank works on the chunks of one batch,
// the products of the previous batch are leaving and the inputs of the next are arriving.
// transpose/transpose_plan.hpp defines chunks and batches.
//
// A slot is the array that holds one field after its z transform. Products return to the same
// planes of the slots that the inputs came from, so a rank never holds both sides of the transpose
// for a whole field.
#pragma once

#include <array>
#include <utility>

#include "solver/transform/workspace.hpp"

namespace whorl {

/// Every rank must call `enter` and `leave` for each of the layout's chunks in order, even for an
/// empty chunk. It may enter a chunk before it leaves the previous one.
template <class Real>
class PipelinedTranspose {
  static_assert(WorkspaceSize::most_batches == 3, "it fetches two batches ahead");

 public:
  PipelinedTranspose(Workspace<Real>& workspace, const Layout& layout, int n_inputs, int n_products)
      : workspace_(workspace), layout_(layout), n_inputs_(n_inputs), n_products_(n_products) {}

  /// Waits until the chunk's inputs have arrived. Call it before the chunk's inverse y transform.
  void enter(int chunk) {
    if (chunk == 0) {
      fetch(0);
      fetch(1);
    }
    workspace_.transpose.wait(arrivals_[chunk / per_batch_ % 2]);
  }

  /// Call this after the chunk's forward y transform. At the end of a batch it starts sending the
  /// batch's products. After the last chunk it waits until all products are in their slots.
  void leave(int chunk) {
    const bool is_last = chunk + 1 == layout_.chunks();
    if ((chunk + 1) % per_batch_ != 0 && !is_last) return;
    const int batch = chunk / per_batch_;
    const Signal earlier = std::exchange(
        departure_,
        workspace_.start_among_p(layout_, batch, Direction::to_spectral_space, n_products_));
    workspace_.transpose.wait(is_last ? departure_ : earlier);
    fetch(batch + 2);  // into the buffer that the previous batch has just left
  }

 private:
  void fetch(int batch) {
    arrivals_[batch % 2] =
        workspace_.start_among_p(layout_, batch, Direction::to_real_space, n_inputs_);
  }

  Workspace<Real>& workspace_;
  const Layout& layout_;
  int n_inputs_, n_products_;
  int per_batch_ = layout_.batch_planes / layout_.chunk_planes;
  std::array<Signal, 2> arrivals_;
  Signal departure_ = at_once;
};

}  // namespace whorl
