// Defines the coordinates by which a back end tells a functor which element it wants.
//
// A box of modes is stored as [plane: mz][row: my][column: mx]. A row is contiguous, and the
// pitch is the number of elements from one row to the next, including padding. A line is the
// sequence of elements that one 1D transform works on. The loads and stores in index_maps.hpp show
// what the coordinates of a line mean for each axis.
#pragma once

#include "core/layout.hpp"

namespace whorl {

/// Identifies one line of a pass. Lines in neighbouring columns are neighbours in memory.
struct Line {
  int column, field, row;
};

/// Identifies one element of a three-dimensional loop. Neighbouring columns are neighbours in
/// memory.
struct Cell {
  int column, row, plane;
};

/// Says where the rows along x of a chunk are in the box. They are numbered as [y][plane].
struct RowPlaces {
  int first_plane, planes;
  int first_y;
  int end_plane;  ///< planes from this one on only fill up the last chunk

  constexpr bool is_empty(int row) const { return first_plane + row % planes >= end_plane; }
  constexpr Vec3<int> indices(int row, int x) const {
    return {x, first_y + row / planes, lesser(first_plane + row % planes, end_plane - 1)};
  }
  /// The places for rows that are just the y of one plane, which is counted from the first.
  constexpr RowPlaces of_plane(int plane) const {
    return {first_plane + plane, 1, first_y, end_plane};
  }
};

/// Returns `pointer`, and promises NVRTC that it points to global memory. The compiler may then
/// reorder its accesses with those to shared memory.
template <class T>
constexpr T* global(T* pointer) {
#ifdef __CUDACC_RTC__
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
}

/// Starts fetching the cache line that holds `address`.
inline void prefetch_line(const void* address) {
#ifdef __CUDACC_RTC__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
#else
  __builtin_prefetch(address, 0, 2);
  // Otherwise GCC finds that a function which only prefetches does nothing, and drops it.
  asm volatile("");
#endif
}

/// Elements that are neighbours in memory.
template <class T>
struct Run {
  T* first;
  int count;
};

template <class T>
void prefetch_lines(Run<T> run) {
  for (int i = 0; i < run.count; i += per_cache_line<T>) prefetch_line(run.first + i);
}

/// Equally shaped arrays in a back end's memory, `stride` elements apart.
template <class T>
struct Arrays {
  T* data;
  Index stride;

  constexpr T* operator[](int which) const { return data + which * stride; }
  constexpr T& at(int which, Index i) const { return global(data)[which * stride + i]; }
  constexpr Arrays from(int first) const { return {(*this)[first], stride}; }

  template <int N>
  constexpr Array<T, N> load(Index i) const {
    Array<T, N> values{};
    for (int which = 0; which < N; ++which) values[which] = at(which, i);
    return values;
  }

  template <int N>
  constexpr void store(Index i, const Array<T, N>& values) const {
    for (int which = 0; which < N; ++which) at(which, i) = values[which];
  }
};

template <class Real>
using Fields = Arrays<Complex<Real>>;

}  // namespace whorl
