// Computes the real-space product as one fused kernel: the inverse transforms along x, the products
// at each point, and the forward transforms. Real fields never reach global memory. Each complex
// line carries two real rows a and b of one field, as a + i b (row_pairs.hpp). block_fft.hpp
// explains the FFT.
#pragma once

#include "solver/kernels/fused/block_fft.hpp"
#include "solver/kernels/row_pairs.hpp"

namespace whorl::fused {

/// Extends a point kernel with a number of passive scalars that is known at compile time. Each
/// scalar adds one input, and three products for its flux.
template <class Map, int Scalars>
struct WithScalars {
  using Real = typename Map::Real;
  static constexpr int n_inputs = Map::n_inputs + Scalars;
  static constexpr int n_products = Map::n_products + 3 * Scalars;

  Map map;

  Real product(int which, int row, int x, const Array<Real, n_inputs>& point) const {
    const auto own = split<Map::n_inputs>(point).first;
    if constexpr (Scalars > 0) {
      const int flux = which - Map::n_products;
      if (flux >= 0) return Map::flux(own, point[Map::n_inputs + flux / 3])[flux % 3];
    }
    return map(row, x, own)[which];
  }

  Real signal_rate(int row, int x, const Array<Real, n_inputs>& point) const {
    if constexpr (requires { &Map::signal_rate; }) {
      return map.signal_rate(row, x, split<Map::n_inputs>(point).first);
    }
    return 0;
  }
};

/// One tile of `Plan.width` pairs of rows, out of `rows` real rows. `number` says which tile it is,
/// and `Map` is a WithScalars.
template <Tiling Plan, class Map, class Block>
struct XTile {
  using Real = typename Map::Real;
  using Value = Complex<Real>;
  static_assert(Plan.cluster == 1);
  using Fft = BlockFft<Plan, Real, ThreadOrder::along_lines, Block>;

  Fft fft;
  int rows;
  int number;

  /// Loads, multiplies and stores the tile's rows. If `has_signal_rate`, it also raises `peak` to
  /// the largest signal rate at their points.
  template <class Load, class Store>
  void real_space_product(const Load& load, const Map& map, const Store& store,
                          bool has_signal_rate, Real& peak) const {
    const auto all = [](const Top& /*top*/) { return true; };
    fft.template enter<inverse, Map::n_inputs>(all, [&](int field, const Top& top, int k) {
      return Top::can_be_retained(k) ? load_pair(load, field, top.line, top.element(k)) : Value{};
    });
    fft.template descend<inverse, Map::n_inputs>();
    // A product needs all fields, so here the groups of threads divide the butterflies instead.
    Fft::template for_each<Bottom>([&](const Bottom& butterfly) {
      if (butterfly.iteration % Plan.groups != butterfly.group) return;
      multiply(butterfly, map, has_signal_rate, peak);
    });
    fft.template ascend<forward, Map::n_products>();

    // Separating a from b needs the modes m and -m together. Each thread keeps its modes m >= 0 in
    // registers, and puts its modes m < 0 in shared memory for the threads that need them.
    constexpr int own_fields = ceil_div(Map::n_products, Plan.groups);
    using Kept = Array<Array<Value, n_low>, own_fields>;
    typename Block::template Own<Array<Kept, Top::per_thread>> low{};
    fft.template leave<forward, Map::n_products>(
        all, [&](int field, const Top& top, int k, Value value) {
          const int own = (field - top.group) / Plan.groups;
          if (k < n_low) low[top.thread][top.iteration][own][k] = value;
          if (Top::can_be_high(k)) Fft::at(field, top, k) = value;
        });
    Block::barrier();
    Fft::template for_each<Top>([&](const Top& top) {
      WHORL_UNROLLED
      for (int i = 0; i < own_fields * n_low; ++i) {
        const int field = top.group + i / n_low * Plan.groups;
        if (field >= Map::n_products) break;
        store_pair(store, field, top.line, top.element(i % n_low),
                   low[top.thread][top.iteration][i / n_low][i % n_low]);
      }
    });
  }

 private:
  using Top = typename Fft::Top;
  using Bottom = typename Fft::Bottom;
  static constexpr int n_low = Plan.cut / Top::per_line + 1;

  /// Whether row a (`half` = 0) or row b (`half` = 1) of a line exists. The last tile may not be
  /// full; it then repeats the last row, and drops the results.
  bool has(int line, int half) const {
    return rows % (2 * Plan.width) == 0 || 2 * (number * Plan.width + line) + half < rows;
  }
  int row(int line, int half) const {
    return has(line, half) ? 2 * (number * Plan.width + line) + half : rows - 1;
  }

  template <class Load>
  Value load_pair(const Load& load, int field, int line, int i) const {
    const int mx = mode_number(i, Plan.length);
    return paired(load.load({0, 0, row(line, 0) * Map::n_inputs + field}, magnitude(mx)),
                  load.load({0, 0, row(line, 1) * Map::n_inputs + field}, magnitude(mx)), mx < 0);
  }

  template <class Store>
  void store_pair(const Store& store, int field, int line, int mx, Value low) const {
    if (mx > Plan.cut) return;
    const Array<Value, 2> halves =
        parted(low, mx == 0 ? low : Block::memory(0)[Fft::place(field, line, Plan.length - mx)]);
    WHORL_UNROLLED
    for (int half = 0; half < 2; ++half) {
      if (has(line, half)) {
        store.store({0, 0, row(line, half) * Map::n_products + field}, mx, halves[half]);
      }
    }
  }

  /// The bottom round, where the fields are in real space. All inputs at a butterfly's points are
  /// held in registers, and each product starts its forward transform as soon as it is formed.
  void multiply(const Bottom& butterfly, const Map& map, bool has_signal_rate, Real& peak) const {
    Array<Array<Real, Map::n_inputs>, Bottom::radix> a{};
    Array<Array<Real, Map::n_inputs>, Bottom::radix> b{};
    WHORL_UNROLLED
    for (int field = 0; field < Map::n_inputs; ++field) {
      const auto values = dft<inverse>(fft.read(field, butterfly));
      WHORL_UNROLLED
      for (int k = 0; k < Bottom::radix; ++k) {
        a[k][field] = values[k].re;
        b[k][field] = values[k].im;
      }
    }
    if (has_signal_rate) {
      WHORL_UNROLLED
      for (int k = 0; k < Bottom::radix; ++k) {
        peak = greater(
            peak, greater(map.signal_rate(row(butterfly.line, 0), butterfly.element(k), a[k]),
                          map.signal_rate(row(butterfly.line, 1), butterfly.element(k), b[k])));
      }
    }
    WHORL_UNROLLED
    for (int field = 0; field < Map::n_products; ++field) {
      Array<Value, Bottom::radix> values{};
      WHORL_UNROLLED
      for (int k = 0; k < Bottom::radix; ++k) {
        values[k] = {map.product(field, row(butterfly.line, 0), butterfly.element(k), a[k]),
                     map.product(field, row(butterfly.line, 1), butterfly.element(k), b[k])};
      }
      fft.write(field, butterfly, dft<forward>(values));
    }
  }
};

}  // namespace whorl::fused
