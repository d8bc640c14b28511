// Defines the loop over a list whose length is known only at run time, such as that of particles.
#pragma once

#include "solver/kernels/coordinates.hpp"

namespace whorl {

/// Calls `work(i)` for each i below `count`, and sums any results. A GPU compiles the extent of a
/// loop into its kernel, so each cell takes every `cells`-th item. If the work has a `layout`, that
/// is compiled in too.
template <class Work>
struct ForEachItem : Work {
  static constexpr int row_length = 256;

  Index count, cells;

  auto operator()(Cell cell) const {
    const Work& work = *this;
    Index i = Index{cell.row} * row_length + cell.column;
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
/// ScanCounters runs on each group of keys, and the host turns the groups' sizes into the places of
/// their first items. Items with the same key end up in any order.
struct SortingPass {
  static constexpr int keys_per_group = 32;

  int* counters;
  int* groups;
  bool is_first;

  /// After the second pass, `place` is where the item belongs.
  void advance(int& place, int key) const {
    place =
        is_first ? take_next(counters + key) : place + counters[key] + groups[key / keys_per_group];
  }
};

/// Replaces each counter of a group with the sum of those before it, and writes the group's size.
struct ScanCounters : SortingPass {
  void operator()(Index group) const {
    int* const own = counters + group * keys_per_group;
    Array<int, keys_per_group + 1> sums{};
    for (int i = 0; i < keys_per_group; ++i) sums[i + 1] = sums[i] + own[i];
    for (int i = 0; i < keys_per_group; ++i) own[i] = sums[i];
    groups[group] = sums[keys_per_group];
  }
};

}  // namespace whorl
