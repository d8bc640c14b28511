// Defines the kernel that adds one chunk's share of a spline to the values at scattered points.
#pragma once

#include "solver/kernels/spline_kernels.hpp"

namespace whorl {

/// On a GPU this many neighbouring threads share a point, and take its columns in turn. A warp then
/// reads a row of a stencil with one access to the cache, instead of one for each column.
constexpr int gpu_threads_per_point(int width) { return width == 4 ? 4 : 2; }

/// Adds the shares of a chunk to the values at the points that `order` lists from `first` on. The
/// list is periodic, like the box. The loop has an item for each thread of each point.
template <class Real, int Width>
struct AddSplineShares : SplineChunk<Real> {
  SplineGrid grid;
  const int* order;
  const Point* points;  ///< in units of cells
  Point* values;
  int first, total;

  void operator()(Index item) const {
    const Index place = first + item / threads;
    const Index number = place < total ? place : place - total;
    const int i = order[number];
    if constexpr (threads == 1) prefetch(number);
    const auto thread = static_cast<int>(item % threads);
    const Point cells = points[i];
    const Stencil<columns> x = stencil<threads>(cells, 0, thread);
    const Stencil<Width> y = own_part(stencil<1>(cells, 1, 0));
    Point sum{};
    if (this->layout.n[2] == 1) {
      sum = on_plane(0, x, y);
    } else {
      const Stencil<Width> planes = stencil<1>(cells, 2, 0);
#ifdef __CUDACC_RTC__
#pragma unroll
#endif
      for (int k = 0; k < Width; ++k) {
        if (!this->z.contains(planes.indices[k])) continue;
        sum = sum + planes.weights[k] * on_plane(planes.indices[k], x, y);
      }
    }
    add_up(sum, thread, values[i]);
  }

 private:
#ifdef __CUDACC_RTC__
  static constexpr int threads = gpu_threads_per_point(Width);

  /// Adds the sums of a point's threads to `value`. Only one thread adds to each component, so the
  /// result repeats. It does so atomically because it then need not wait for the memory. A point's
  /// threads are neighbours in one warp, because consecutive threads take consecutive items.
  static void add_up(Point sum, int thread, Point& value) {
    const unsigned team = ((1U << threads) - 1) << (threadIdx.x % 32 - thread);
    for (int distance = 1; distance < threads; distance *= 2) {
      for (double& part : sum) part += __shfl_xor_sync(team, part, distance);
    }
    for (int field = thread; field < 3; field += threads) {
      atomicAdd(global(&value[field]), pick(field, sum));
    }
  }
#else
  static constexpr int threads = 1;

  static void add_up(const Point& sum, int /*thread*/, Point& value) { value = value + sum; }
#endif
  static constexpr int columns = Width / threads;

  /// The points are scattered in memory, and a CPU has no other threads to run while it waits.
  void prefetch(Index number) const {
    constexpr int ahead = 16;
    if (number + ahead >= total) return;
    const int i = order[number + ahead];
    for (int axis = 0; axis < 3; axis += 2) {  // a point may lie across two cache lines
      prefetch_line(&points[i][axis]);
      prefetch_line(&values[i][axis]);
    }
  }

  template <int Size>
  struct Stencil {
    Array<int, Size> indices;
    Array<double, Size> weights;
  };

  /// Returns every `Step`-th of the grid points that a spline reaches along an axis, from number
  /// `offset` on.
  template <int Step>
  Stencil<Width / Step> stencil(const Point& cells, int axis, int offset) const {
    const auto weights = spline_weights<Width>(cells[axis] - static_cast<int>(cells[axis]));
    Stencil<Width / Step> made{};
    int index = grid.first_reached(cells, axis);
    WHORL_UNROLLED
    for (int i = 0; i < Width; ++i, index = grid.after(index, axis)) {
      if (i % Step != offset) continue;
      made.indices[i / Step] = index;
      made.weights[i / Step] = weights[i];
    }
    return made;
  }

  /// Replaces the rows of other ranks with one of this rank's, which gets no weight.
  Stencil<Width> own_part(Stencil<Width> y) const {
    if (this->layout.y_split.parts == 1) return y;
    WHORL_UNROLLED
    for (int j = 0; j < Width; ++j) {
      if (this->layout.y.contains(y.indices[j])) continue;
      y.indices[j] = this->layout.y.first;
      y.weights[j] = 0;
    }
    return y;
  }

  /// Unless the stencil wraps around the box along x, a CPU can load each of its rows as a vector.
  Point on_plane(int plane, const Stencil<columns>& x, const Stencil<Width>& y) const {
    if (threads == 1 && x.indices[0] + Width <= this->layout.n[0]) {
      return on_plane(plane, x, y, [&](int i) { return Index{x.indices[0]} + i; });
    }
    return on_plane(plane, x, y, [&](int i) { return x.indices[i]; });
  }

  template <class Column>
  Point on_plane(int plane, const Stencil<columns>& x, const Stencil<Width>& y,
                 const Column& column) const {
    Array<const Real*, Width> rows;
    WHORL_UNROLLED
    for (int j = 0; j < Width; ++j) rows[j] = this->row(y.indices[j], plane);
    Point sum;
    WHORL_UNROLLED
    for (int field = 0; field < 3; ++field) {
      Array<double, columns> terms;
      WHORL_ONE_VECTOR
      for (int i = 0; i < columns; ++i) {
        const Index place = Index{field} * this->layout.n[0] + column(i);
        double along_y = y.weights[0] * rows[0][place];
        WHORL_UNROLLED
        for (int j = 1; j < Width; ++j) along_y += y.weights[j] * rows[j][place];
        terms[i] = x.weights[i] * along_y;
      }
      sum[field] = terms[0];
      WHORL_UNROLLED
      for (int i = 1; i < columns; ++i) sum[field] += terms[i];
    }
    return sum;
  }
};

}  // namespace whorl
