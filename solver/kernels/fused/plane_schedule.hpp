// Orders the blocks of the kernel that does the y, x and y transforms of many z planes in one
// launch. Between those transforms a plane stays in the GPU's L2 cache, which more than halves
// their traffic with memory.
//
// Each block does one tile of one part of one plane, and waits until the part before it is
// complete. Blocks are numbered in rounds, and the later parts lag behind, so that they seldom have
// to wait:
//
//     round r:   forward y of plane r - 2 lag,   product of plane r - lag,   inverse y of plane r
//
// A block only ever waits for blocks with lower numbers. A GPU starts those first, so this cannot
// deadlock. The planes in flight are kept in a ring of buffers.
#pragma once

#include "core/portable.hpp"

namespace whorl::fused {

/// Like a Tiling, this holds only `int`s.
struct PlaneSchedule {
  enum Part { inverse_y, product, forward_y, n_parts };

  Array<int, n_parts> tiles;  ///< of each part of one plane
  int lag;
  int ring;  ///< the number of buffers, which is above 2 lag

  struct Task {
    int part, plane, tile;
  };

  constexpr int per_round() const { return tiles[inverse_y] + tiles[product] + tiles[forward_y]; }
  constexpr Index blocks(int planes) const { return Index{planes + 2 * lag} * per_round(); }

  /// In the first and last rounds some blocks get a plane that does not exist, and do nothing.
  constexpr Task task_of(unsigned block) const {
    const auto round = static_cast<int>(block / per_round());
    int tile = static_cast<int>(block % per_round());
    if (tile < tiles[forward_y]) return {forward_y, round - 2 * lag, tile};
    tile -= tiles[forward_y];
    if (tile < tiles[product]) return {product, round - lag, tile};
    return {inverse_y, round, tile - tiles[product]};
  }

  /// Each part of each plane has a counter of its finished tiles.
  static constexpr int counter_of(Task task) { return n_parts * task.plane + task.part; }

  struct Condition {
    int counter, count;
  };

  /// What a task waits for. An inverse y transform needs its buffer to be free.
  constexpr Condition before(Task task) const {
    if (task.part == product) return {counter_of(task) - 1, tiles[inverse_y]};
    if (task.part == forward_y) return {counter_of(task) - 1, tiles[product]};
    if (task.plane < ring) return {0, 0};
    return {counter_of({forward_y, task.plane - ring, 0}), tiles[forward_y]};
  }
};

}  // namespace whorl::fused
