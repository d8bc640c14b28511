// Defines the loop over a list whose length is known only at run time, such as that of particles.
#pragma once

#include "solver/kernels/coordinates.hpp"

namespace whorl {

/// Calls `work(i)` for each i below `count`, and sums any results. A GPU compiles the extent of a
/// loop into its kernel, so each cell takes every `cells`-th item.
template <class Work>
struct ForEachItem {
  static constexpr int columns = 256;

  Work work;
  Index count, cells;

  auto operator()(Cell cell) const {
    Index i = Index{cell.row} * columns + cell.column;
    if constexpr (requires { work(i).size(); }) {
      decltype(work(i)) total{};
      for (; i < count; i += cells) total = total + work(i);
      return total;
    } else {
      for (; i < count; i += cells) work(i);
    }
  }
};

/// Adds 1 to a counter that threads share, and returns its earlier value.
inline int take_next(int* counter) {  // NOLINT(*-non-const-parameter)
#ifdef __CUDACC_RTC__
  return atomicAdd(counter, 1);
#else
  return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
#endif
}

/// The two passes of a counting sort. The first counts the items with each key. Before the second,
/// each counter is replaced with the place of the first item that has its key. Items with the same
/// key end up in any order.
struct SortingPass {
  int* counters;
  bool is_first;

  /// After the second pass, `place` is where the item belongs.
  void advance(int& place, int key) const {
    place = is_first ? take_next(counters + key) : place + counters[key];
  }
};

}  // namespace whorl
