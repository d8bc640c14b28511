// Defines the kernels that interpolate a field at scattered points with periodic B-splines, whose
// width W is 2 (linear), 4 (cubic) or 6 (quintic). The spline through the values at the grid points
// is
//
//     f(x, y, z) = sum_ijk  c_ijk  B(x / dx - i)  B(y / dy - j)  B(z / dz - k),
//
// and the modes of c are those of f divided by those of B. The sum has W planes of constant z, so
// the planes can add their shares as they stream past, and on different ranks.
#pragma once

#include "solver/kernels/items.hpp"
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

/// Turns the modes of a field into those of its spline's coefficients.
template <class Real>
struct DivideBySpline : ModeMap {
  Vec3<const double*> factors;  ///< for each axis, by |m|
  const Complex<Real>* field;
  Complex<Real>* result;

  void operator()(Cell cell) const {
    if (!retains(cell)) return;
    const Vec3<int> m = numbers(cell);
    const double factor =
        factors[0][m[0]] * factors[1][magnitude(m[1])] * factors[2][magnitude(m[2])];
    result[index(cell)] = static_cast<Real>(factor) * field[index(cell)];
  }
};

/// Says which grid points a spline reaches from a point.
struct SplineGrid {
  Vec3<int> n;
  Vec3<double> length;
  int width;

  /// Returns a point's periodic image in the box, in units of cells.
  Point in_cells(const Point& point) const {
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

/// Sorts copies of the points by the ranks that hold the grid points around them.
struct SortByRank : SplineGrid {
  /// Each rank has this many keys, so that fewer threads wait for one counter.
  static constexpr int keys_per_rank = 32;

  Split z_split, y_split;
  SortingPass pass;
  const Point* points;
  Point* sorted;
  Arrays<int> places;  ///< as [copy][point], and -1 for a copy that the point does not need
  int most_copies;

  void operator()(Index i) const {
    const Point cells = in_cells(points[i]);
    int copy = 0;
    for_each_part(cells, 2, z_split, [&](int p) {
      for_each_part(cells, 1, y_split, [&](int q) {
        int& place = places.at(copy++, i);
        const int rank = p * y_split.parts + q;
        pass.advance(place, rank * keys_per_rank + static_cast<int>(i % keys_per_rank));
        if (!pass.is_first) sorted[place] = points[i];
      });
    });
    for (; copy < most_copies; ++copy) places.at(copy, i) = -1;
  }
};

/// Sorts the points by the first plane that they reach, and for the sake of the caches by bands of
/// rows within that. The sorted points are in units of cells.
struct SortByPlane : SplineGrid {
  int bands, rows_per_band;
  SortingPass pass;
  const Point* points;
  Point* sorted;
  int* places;

  void operator()(Index i) const {
    const Point cells = in_cells(points[i]);
    const int band = static_cast<int>(cells[1]) / rows_per_band;
    pass.advance(places[i], first_reached(cells, 2) * bands + band);
    if (!pass.is_first) sorted[places[i]] = cells;
  }
};

/// Undoes either sort, and adds up the values of each point's copies.
struct CollectCopies {
  Arrays<int> places;
  int most_copies;
  const Point* sorted;
  Point* values;

  void operator()(Index i) const {
    Point sum = sorted[places.at(0, i)];
    for (int copy = 1; copy < most_copies && places.at(copy, i) >= 0; ++copy) {
      sum = sum + sorted[places.at(copy, i)];
    }
    values[i] = sum;
  }
};

/// Adds the shares of a chunk, which has the spline coefficients of three fields, to the values at
/// some sorted points. The list of points is periodic, like the box.
template <class Real, int Width>
struct AddSplineShares : RealChunk<Real> {
  SplineGrid grid;
  const Point* points;
  Point* values;
  int first, total;

  void operator()(Index number) const {
    const Index i = first + number - (first + number < total ? 0 : total);
    const Point cells = points[i];
    const Stencil x = stencil(cells, 0);
    const Stencil y = stencil(cells, 1);
    const Stencil planes = stencil(cells, 2);
    Point sum = values[i];
    if (this->layout.n[2] == 1) {
      sum = sum + on_plane(0, x, y);
    } else {
      WHORL_ROLLED
      for (int k = 0; k < Width; ++k) {
        if (!this->z.contains(planes.indices[k])) continue;
        sum = sum + planes.weights[k] * on_plane(planes.indices[k] - this->z.first, x, y);
      }
    }
    values[i] = sum;
  }

 private:
  struct Stencil {
    Array<int, Width> indices;
    Array<double, Width> weights;
  };

  Stencil stencil(const Point& cells, int axis) const {
    Stencil made{{grid.first_reached(cells, axis)},
                 spline_weights<Width>(cells[axis] - static_cast<int>(cells[axis]))};
    WHORL_UNROLLED
    for (int i = 1; i < Width; ++i) made.indices[i] = grid.after(made.indices[i - 1], axis);
    return made;
  }

  /// Unless the stencil wraps around the box along x, a CPU can load each of its rows as a vector.
  Point on_plane(int plane, const Stencil& x, const Stencil& y) const {
    if (x.indices[0] + Width <= this->layout.n[0]) {
      return on_plane(plane, x, y, [&](int i) { return Index{x.indices[0]} + i; });
    }
    return on_plane(plane, x, y, [&](int i) { return x.indices[i]; });
  }

  template <class Column>
  Point on_plane(int plane, const Stencil& x, const Stencil& y, const Column& column) const {
    const Layout& share = this->layout;
    Vec3<Array<double, Width>> along_y{};
    WHORL_UNROLLED
    for (int j = 0; j < Width; ++j) {
      if (!share.y.contains(y.indices[j])) continue;
      const Index row = this->index(0, (y.indices[j] - share.y.first) * share.chunk_planes + plane);
      WHORL_UNROLLED
      for (int field = 0; field < 3; ++field) {
        const Real* const coefficients = this->fields[field] + row;
        WHORL_ONE_VECTOR
        for (int i = 0; i < Width; ++i) along_y[field][i] += y.weights[j] * coefficients[column(i)];
      }
    }
    Point sum{};
    WHORL_UNROLLED
    for (int field = 0; field < 3; ++field) {
      for (int i = 0; i < Width; ++i) sum[field] += x.weights[i] * along_y[field][i];
    }
    return sum;
  }
};

}  // namespace whorl
