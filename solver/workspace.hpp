// The memory and the exchanges that pipelines share. Nothing in it is live between steps.
#pragma once

#include <algorithm>

#include "solver/exchange.hpp"

namespace whorl {

/// In complex elements.
struct WorkspaceSize {
  int slots;        ///< one per field in flight, and one spare
  Index slot;       ///< a half-transformed field, on either side of the outer exchange
  Index chunk_in;   ///< what the middle inverse pass writes
  Index chunk_out;  ///< what the middle forward pass reads
  Index staging;    ///< both sides of the largest exchange

  WorkspaceSize(const Layout& layout, int n_inputs, int n_products) {
    const int p = layout.z_split.parts;
    const int q = layout.y_split.parts;
    const int widest = std::max(n_inputs, n_products);
    slots = widest + 1;
    slot = layout.pitch * std::max(Index{layout.n[2]} * layout.my.size(),
                                   Index{layout.z.count} * (2 * layout.cut[1] + 1));

    // With q > 1 the two chunks take turns as the sides of the middle exchanges.
    const Index chunk_field =
        Index{layout.pitch} * layout.chunk_planes * std::max(layout.n[1], q * layout.y.count);
    chunk_in = chunk_field * (q > 1 ? widest : n_inputs);
    chunk_out = chunk_field * (q > 1 ? widest : n_products);
    staging = 2 * std::max(p > 1 ? slot : 0, q > 1 ? chunk_out : 0);
  }
};

template <class Real>
struct Workspace {
  Backend& backend;
  Layout layout;
  WorkspaceSize size;

  Buffer<Complex<Real>> arena{backend, size.slots* size.slot};
  Buffer<Complex<Real>> chunk_in{backend, size.chunk_in};
  Buffer<Complex<Real>> chunk_out{backend, size.chunk_out};
  Memory staging =
      backend.is_host() ? nullptr : backend.allocate_staging(size.staging * sizeof(Complex<Real>));
  Exchange among_p, among_q;

  Workspace(Backend& machine, const Communicator& ranks, const Layout& share, int n_inputs,
            int n_products)
      : backend(machine),
        layout(share),
        size(layout, n_inputs, n_products),
        among_p(backend, ranks.split(ranks.rank() % layout.y_split.parts), row_bytes(), staging),
        among_q(backend, ranks.split(ranks.rank() / layout.y_split.parts), row_bytes(), staging) {}

  /// After planning. Padding is transformed along with the rest, so what the trials left there
  /// could overflow.
  void clear() {
    arena.zero();
    chunk_in.zero();
    chunk_out.zero();
  }

  std::size_t row_bytes() const { return layout.pitch * sizeof(Complex<Real>); }
  Fields<Real> slots() const { return {arena.data(), size.slot}; }
  std::span<std::byte> slot_bytes(int first, int count) const {
    const std::size_t bytes = size.slot * sizeof(Complex<Real>);
    return arena.bytes().subspan(first * bytes, count * bytes);
  }
};

}  // namespace whorl
