// Defines the functors that bring fields to real space for diagnostics and snapshots, and that
// derive other fields from them.
#pragma once

#include "physics/shear.hpp"
#include "solver/kernels/index_maps.hpp"
#include "solver/kernels/modes.hpp"

namespace whorl {

/// The factor plain + i (slopes . m) for the mode m. It takes a derivative if `plain` is 0, and
/// leaves the field as it is if `plain` is 1 and the slopes are 0.
template <class Real>
struct Multiplier {
  Real plain;
  Vec3<Real> slopes;

  constexpr Complex<Real> of(Vec3<int> m) const { return {plain, dot(slopes, convert<Real>(m))}; }
};

/// A load of the inverse z transform that applies a multiplier. It also drops the modes that the
/// layout's grid is too coarse to represent.
template <class Real>
struct ZDerivative : ZMap<Real> {
  Multiplier<Real> multiplier;

  Complex<Real> load(Line line, int i) const {
    const Vec3<int>& n = this->layout.n;
    const Vec3<int> m = this->numbers(line, mode_number(i, n[2]));
    bool wanted = this->has(line, m[2]);
    for (int axis = 0; axis < 3; ++axis) wanted &= 2 * magnitude(m[axis]) < n[axis];
    return multiplier.of(m) *
           load_if(wanted, [&] { return this->field + this->index(line, m[2]); });
  }
};

/// A load of the inverse y transform that applies a multiplier. mx and my are still known at this
/// point, so it can take a derivative along x or y.
template <class Real>
struct YDerivative : YMap<Real> {
  Multiplier<Real> multiplier;

  Complex<Real> load(Line line, int i) const {
    const Layout& share = this->layout;
    return multiplier.of({share.mx.first + line.column, mode_number(i, share.n[1]), 0}) *
           YMap<Real>::load(line, i);
  }
};

template <class Real>
struct TakeCurl : ModeMap {
  Fields<Real> field, result;

  constexpr void operator()(Cell cell) const {
    if (!retains(cell)) return;
    result.store(index(cell), curl(mode<Real>(cell), field.template load<3>(index(cell))));
  }
};

/// Presents the isotropic stress, which an equation set's products leave out, as the one product of
/// a set of its own, so that a pipeline can transform it.
template <class Set>
struct IsotropicStress {
  static constexpr int n_inputs = Set::n_components, n_products = 1;

  template <class Real>
  static constexpr Array<Real, 1> products(const Array<Real, n_inputs>& point) {
    return {Set::isotropic_stress(point)};
  }
};

/// Computes the modes of the pressure in `result`, which holds the isotropic stress on entry.
template <class Set, class Real>
struct FindPressure : ModeMap {
  Set equations;
  Fields<Real> state, products, result;
  MeanShear shear;

  constexpr void operator()(Cell cell) const {
    if (!retains(cell)) return;
    const Index i = index(cell);
    const Mode<Real> k = mode<Real>(cell);
    result.at(0, i) = k.k2 > 0 ? equations.pressure(k, state.template load<Set::n_components>(i),
                                                    products.template load<Set::n_products>(i)) -
                                     result.at(0, i)
                               : Complex<Real>{};
    if (!layout.is_sheared) return;
    const Vec3Hat<Real> u_hat = state.from(velocity_offset<Set>).template load<3>(i);
    result.at(0, i) = result.at(0, i) + shear.pressure(k, u_hat);
  }
};

/// One chunk of real fields, each stored as [local y][plane][x]. In a loop over it, a cell's column
/// is x, and its row is a flat index into [local y][plane].
template <class Real>
struct RealChunk {
  Layout layout;
  Arrays<Real> fields;
  Range z;  ///< the planes that the chunk holds, which may be fewer than it has room for

  constexpr int plane(Cell cell) const { return cell.row % layout.chunk_planes; }
  constexpr bool holds(Cell cell) const { return plane(cell) < z.count; }
  /// The indices of a cell's point in the whole grid.
  constexpr Vec3<int> indices(Cell cell) const {
    return {cell.column, layout.y.first + cell.row / layout.chunk_planes, z.first + plane(cell)};
  }
  constexpr Index index(int x, int row) const { return Index{row} * layout.n[0] + x; }
};

/// Writes the magnitude of the vector in fields 0 to 2 to field 3.
template <class Real>
struct AddMagnitude : RealChunk<Real> {
  void operator()(Cell cell) const {
    const Index i = this->index(cell.column, cell.row);
    const Vec3<Real> v = this->fields.template load<3>(i);
    this->fields.at(3, i) = sqrt(dot(v, v));
  }
};

/// Given eight velocity gradients in fields 0 to 7, writes the ninth (from div u = 0), the
/// dissipation and the Q criterion to fields 8 to 10.
template <class Real>
struct CompleteGradient : RealChunk<Real> {
  double viscosity;
  bool is_solenoidal = true;  ///< if not, the ninth is given too

  constexpr void operator()(Cell cell) const {
    const Index i = this->index(cell.column, cell.row);
    const Array<double, 8> given = convert<double>(this->fields.template load<8>(i));
    const double last = !is_solenoidal            ? this->fields.at(8, i)
                        : this->layout.cut[2] > 0 ? -given[0] - given[4]
                                                  : 0;
    const Array<double, 9> a = join(given, Array<double, 1>{last});
    double square = 0;   // 2 S_ij S_ij
    double crossed = 0;  // A_ij A_ji
    for (int row = 0; row < 3; ++row) {
      for (int column = 0; column < 3; ++column) {
        const double strain = a[3 * row + column] + a[3 * column + row];
        square += strain * strain / 2;
        crossed += a[3 * row + column] * a[3 * column + row];
      }
    }
    this->fields.from(8).store(i,
                               convert<Real>(Vec3<double>{a[8], viscosity * square, -crossed / 2}));
  }
};

/// Copies a box of one field's points to `points`, as [z][y][x]. The loop runs over that box.
template <class Real, class Stored>
struct CutOut : RealChunk<Real> {
  Vec3<Range> box;
  Stored* points;

  constexpr void operator()(Cell cell) const {
    if (cell.plane >= box[2].count) return;
    const int row = (box[1].first - this->layout.y.first + cell.row) * this->layout.chunk_planes +
                    box[2].first - this->z.first + cell.plane;
    points[(Index{cell.plane} * box[1].count + cell.row) * box[0].count + cell.column] =
        static_cast<Stored>(this->fields.at(0, this->index(box[0].first + cell.column, row)));
  }
};

}  // namespace whorl
