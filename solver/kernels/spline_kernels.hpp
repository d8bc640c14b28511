// Defines periodic B-splines, whose width W is 2 (linear), 4 (cubic) or 6 (quintic), and finds
// their coefficients. The spline through the values at the grid points is
//
//     f(x, y, z) = sum_ijk  c_ijk  B(x / dx - i)  B(y / dy - j)  B(z / dz - k),
//
// and the modes of c are those of f divided by those of B. The sum has W planes of constant z, so
// the planes can add their shares as they stream past, and on different ranks.
#pragma once

#include "solver/kernels/real_space_kernels.hpp"

namespace whorl {

using Point = Vec3<double>;

/// A spline reaches W grid points from a point that is a fraction f of a cell past number W / 2 - 1
/// of them. Returns their weights as polynomials in f, as [power][grid point], by the recurrence of
/// Cox and de Boor.
template <int Width>
constexpr Array<Array<double, Width>, Width> spline_polynomials() {
  Array<Array<double, Width>, Width> lower{{{1}}};
  for (int degree = 1; degree < Width; ++degree) {
    Array<Array<double, Width>, Width> higher{};
    for (int power = 0; power < degree; ++power) {
      for (int i = 0; i < degree; ++i) {
        const double share = lower[power][i] / degree;
        higher[power][i] += (i + 1) * share;
        higher[power + 1][i] -= share;
        higher[power][i + 1] += (degree - i - 1) * share;
        higher[power + 1][i + 1] += share;
      }
    }
    lower = higher;
  }
  return lower;
}

template <int Width>
Array<double, Width> spline_weights(double fraction) {
  constexpr auto polynomials = spline_polynomials<Width>();
  Array<double, Width> weights = polynomials[Width - 1];
  WHORL_UNROLLED
  for (int power = Width - 2; power >= 0; --power) {
    WHORL_ONE_VECTOR
    for (int i = 0; i < Width; ++i) weights[i] = weights[i] * fraction + polynomials[power][i];
  }
  return weights;
}

/// Turns the modes of a field, or of its derivative, into those of its spline's coefficients. A GPU
/// does that in the load of the z transform. A CPU's transforms are much faster with a load that
/// only copies, so there it is done beforehand, in a loop.
template <class Real>
struct DivideBySpline : ZMap<Real> {
  Multiplier<Real> multiplier;
  Arrays<const Real> factors;  ///< as [axis][|m|], for every m that a transform asks for

  Complex<Real> load(Line line, int i) const {
    return divided(this->numbers(line, mode_number(i, this->layout.n[2])),
                   ZMap<Real>::load(line, i));
  }

  /// No mx is negative, and without `magnitude` a CPU can load its factors as a vector.
  Complex<Real> divided(Vec3<int> m, Complex<Real> mode) const {
    const auto along = [&](int axis) { return factors.at(axis, magnitude(m[axis])); };
    return factors.at(0, m[0]) * along(1) * along(2) * (multiplier.of(m) * mode);
  }
};

/// The coefficients of three fields' splines on some planes, as [local y][plane][field][x].
template <class Real>
struct SplineChunk {
  Layout layout;
  const Real* coefficients;
  Range z;  ///< the planes that the chunk holds, which may be fewer than it has room for

  /// Takes a row's indices in the whole grid, and returns its start in the first field.
  const Real* row(int y, int plane) const {
    const int place = (y - layout.y.first) * layout.chunk_planes + plane - z.first;
    return global(coefficients) + Index{place} * 3 * layout.n[0];
  }
};

/// Says which grid points a spline reaches from a point.
struct SplineGrid {
  Vec3<int> n;
  Vec3<double> length;
  int width;
  double strain = 0;  ///< by which the box, and with it the grid, leans over

  /// Returns a point's periodic image in the box, in units of cells.
  Point in_cells(Point point) const {
    point[0] -= strain * point[2];
    Point cells{};
    for (int axis = 0; axis < 3; ++axis) {
      const double turns = point[axis] / length[axis];
      const double inside = (turns - floor(turns)) * n[axis];
      cells[axis] = inside < n[axis] ? inside : 0;
    }
    return cells;
  }
  constexpr int first_reached(const Point& cells, int axis) const {
    int first = static_cast<int>(cells[axis]) - (width / 2 - 1);
    while (first < 0) first += n[axis];
    return first;
  }
  constexpr int after(int index, int axis) const { return index + 1 < n[axis] ? index + 1 : 0; }

  /// Calls `visit` once for each part of an axis that the spline reaches.
  template <class Visit>
  void for_each_part(const Point& cells, int axis, const Split& split, const Visit& visit) const {
    int index = first_reached(cells, axis);
    const int first = split.owner(index);
    visit(first);
    for (int i = 1, last = first; i < lesser(width, n[axis]); ++i) {
      index = after(index, axis);
      const int owner = split.owner(index);
      if (owner != last && owner != first) visit(owner);
      last = owner;
    }
  }
};

}  // namespace whorl
