// Defines the loads and stores of the real-space product when cuFFT computes it. The inverse x
// transforms write real rows to memory, as [row][input][x], and the forward x transforms read them.
#pragma once

#include "solver/kernels/branchless.hpp"
#include "solver/kernels/coordinates.hpp"
#include "solver/kernels/row_pairs.hpp"

namespace whorl {

/// Loads two real rows a and b as the complex line a + i b, because cuFFT's complex kernels run at
/// the speed of memory and its real ones do not. Both rows belong to the same field, so that a weak
/// field does not take on the round-off of a strong one. `line.row` numbers the pairs.
template <class Load, int Length, int Fields, int Rows>
struct LoadPair : Load {
  auto load(Line line, int i) const {
    const int mx = mode_number(i, Length);
    const int second = Rows % 2 == 0 ? 2 * line.row + 1 : lesser(2 * line.row + 1, Rows - 1);
    const auto a = Load::load({0, 0, 2 * line.row * Fields + line.field}, magnitude(mx));
    const auto b = Load::load({0, 0, second * Fields + line.field}, magnitude(mx));
    return paired(a, b, mx < 0);
  }
};

/// Stores the real and imaginary parts of a transformed pair as two real rows.
template <class Real, int Length, int Fields, int Rows>
struct StorePair {
  Real* rows;

  void store(Line line, int x, Complex<Real> value) const {
    const Arrays<Real> pair{rows, Index{Fields} * Length};
    const Index place = Index{2 * line.row * Fields + line.field} * Length + x;
    pair.at(0, place) = value.re;
    if (Rows % 2 == 0 || 2 * line.row + 1 < Rows) pair.at(1, place) = value.im;
  }
};

/// Applies a point kernel to the real rows. `product_load` in cuda/programs.cpp builds this
/// struct's bytes by hand, so the two must agree on its members.
template <class Map, int Length, int Scalars>
struct RealRows {
  using Real = typename Map::Real;

  Real* rows;
  alignas(16) Map map;

  Arrays<Real> inputs(int row) const {
    return {rows + Index{row} * (Map::n_inputs + Scalars) * Length, Length};
  }

  /// The load of the forward x transform. It forms product number `line.field` from the inputs at
  /// x.
  Real load(Line line, int x) const {
    const auto point = inputs(line.row).template load<Map::n_inputs>(x);
    // NOLINTNEXTLINE(misc-const-correctness): it changes if there are scalars
    Real product = pick(line.field, map(line.row, x, point));
    if constexpr (Scalars > 0) {
      const unsigned flux = greater(line.field - Map::n_products, 0);
      const Real scalar = inputs(line.row).at(Map::n_inputs + flux / 3, x);
      replace_if(line.field >= Map::n_products, product, pick(flux % 3, Map::flux(point, scalar)));
    }
    return product;
  }

  Real signal_rate(Cell cell) const {
    return map.signal_rate(cell.row, cell.column,
                           inputs(cell.row).template load<Map::n_inputs>(cell.column));
  }
};

}  // namespace whorl
