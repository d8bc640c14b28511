// The exchange among p ranks during one sweep through real space. It goes a batch of planes at a
// time: while one is worked on, the last one's products leave and the next one's inputs arrive.
//
// Products come back to the very planes of the slots that the inputs left, so a rank never holds
// both sides of a whole field.
#pragma once

#include <array>
#include <utility>

#include "solver/transform/workspace.hpp"

namespace whorl {

/// Every rank enters and leaves each of the layout's chunks in order, even an empty one. It may
/// enter one before it leaves the last.
template <class Real>
class PipelinedTranspose {
  static_assert(WorkspaceSize::most_batches == 3, "it fetches two batches ahead");

 public:
  PipelinedTranspose(Workspace<Real>& workspace, const Layout& layout, int n_inputs, int n_products)
      : workspace_(workspace), layout_(layout), n_inputs_(n_inputs), n_products_(n_products) {}

  /// Before its middle inverse pass.
  void enter(int chunk) {
    if (chunk == 0) {
      fetch(0);
      fetch(1);
    }
    workspace_.transpose.wait(arrivals_[chunk / per_batch_ % 2]);
  }

  /// After its middle forward pass. After the last, all products are home.
  void leave(int chunk) {
    const bool is_last = chunk + 1 == layout_.chunks();
    if ((chunk + 1) % per_batch_ != 0 && !is_last) return;
    const int batch = chunk / per_batch_;
    const Signal earlier = std::exchange(
        departure_,
        workspace_.start_among_p(layout_, batch, Direction::to_spectral_space, n_products_));
    workspace_.transpose.wait(is_last ? departure_ : earlier);
    fetch(batch + 2);  // to where the earlier one was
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
