// Shares the cells of a loop among a kernel's threads. WHORL_EXTENT is "columns, rows, planes".
#pragma once

#include "solver/cuda/device/functor.cuh"
#include "solver/cuda/device/reduce.cuh"

namespace whorl {
namespace {

struct Cells {
  unsigned columns, rows, planes;
};

inline constexpr Cells cells{WHORL_EXTENT};
inline constexpr Index cell_count = Index{cells.columns} * cells.rows * cells.planes;

inline Cell cell_at(Offset<cell_count> i) {
  return {static_cast<int>(i % cells.columns), static_cast<int>(i / cells.columns % cells.rows),
          static_cast<int>(i / cells.columns / cells.rows)};
}

/// Calls `visit(cell)` for this thread's cells, in a grid-stride loop.
template <class Visit>
void for_each_cell(const Visit& visit) {
  using Counter = Offset<cell_count>;
  const Counter threads = Counter{gridDim.x} * blockDim.x;
  for (Counter i = Counter{blockIdx.x} * blockDim.x + threadIdx.x; i < cell_count; i += threads) {
    visit(cell_at(i));
  }
}

}  // namespace
}  // namespace whorl
