// Chooses the tilings and the schedule of the fused kernel for whole planes
// (kernels/fused/plane_schedule.hpp), or finds that separate kernels are faster.
#pragma once

#include "solver/backend/tilings.hpp"
#include "solver/kernels/fused/plane_schedule.hpp"

namespace whorl::fused {

struct PlaneTask {
  Task along_y, along_x;
  int pitch;
  int chunk_planes;  ///< the most buffers that there is room for

  constexpr Index plane_bytes() const {
    return Index{along_y.length} * along_x.fields() * pitch * along_x.element_bytes();
  }
};

struct PlaneTiling {
  Tiling along_y, along_x;
  PlaneSchedule schedule;
  int shared_bytes;
};

/// Completes two tilings with their schedule. The lag is one round more than the GPU runs at once.
constexpr PlaneTiling scheduled(const PlaneTask& task, const Tiling& y, const Tiling& x) {
  PlaneSchedule schedule{{ceil_div(task.along_x.n_inputs * task.pitch, y.width),
                          ceil_div(task.along_y.length, 2 * x.width),
                          ceil_div(task.along_x.n_products * task.pitch, y.width)},
                         0,
                         0};
  schedule.lag = ceil_div(task.along_y.card.multiprocessors * y.blocks, schedule.per_round()) + 1;
  schedule.ring = 2 * schedule.lag + 1;
  return {y, x, schedule, std::max(task.along_y.shared_bytes(y), task.along_x.shared_bytes(x))};
}

/// The most registers that a thread of the product fills with points: those of all inputs in the
/// bottom round, or the modes m >= 0 of all products in the top round.
constexpr int held_registers(const Task& task, const Tiling& tiling) {
  const int low_modes = task.cut / (task.length / tiling.radices[0]) + 1;
  return task.registers(
      std::max(task.n_inputs * tiling.radices[tiling.rounds - 1], task.n_products * low_modes));
}

/// Returns radices with which the product needs no more than 128 registers, if there are three.
constexpr std::optional<Tiling> light_product(const Task& task) {
  for (const int top : {8, 6, 5, 4}) {
    for (const int bottom : {8, 6, 5, 4}) {
      const int middle = task.length / top / bottom;
      const Tiling tiling{task.length, task.cut, 3, {top, middle, bottom}, 1, 1, warp};
      const bool exists =
          top * middle * bottom == task.length && middle <= 16 && middle != 11 && middle != 13;
      if (exists && held_registers(task, tiling) <= 60) return tiling;
    }
  }
  return std::nullopt;
}

/// The blocks of the kernel, whose number and size limit a thread's registers.
struct BlockShape {
  int threads, blocks;
};

/// Gives `tiling` the blocks of `shape`, and the widest tile up to `width` that fits them.
constexpr std::optional<Tiling> fitted(const Task& task, Tiling tiling, BlockShape shape,
                                       int width) {
  tiling.threads = shape.threads;
  tiling.blocks = shape.blocks;
  for (; width > 0; width = task.kernel == Kernel::pass ? width / 2 : width - 1) {
    tiling.width = width;
    const Tiling spread = spread_over_banks(task, tiling);
    if (task.blocks_that_fit(spread) >= shape.blocks) return spread;
  }
  return std::nullopt;
}

/// The kernel gains only if it spills no registers, and if the ring fits in L2 while a whole chunk
/// does not. The rules come from timings on an H100, so cards without clusters do not get it.
constexpr std::optional<PlaneTiling> plane_tiling_for(const PlaneTask& task) {
  const Task& along_x = task.along_x;
  const Task& along_y = task.along_y;
  const Card card = along_y.card;
  if (card.largest_cluster == 1 || 32 * task.plane_bytes() < card.l2_bytes ||
      std::min(along_x.length, along_y.length) < 128) {
    return std::nullopt;
  }
  std::optional<Tiling> y = factors_of(along_y);
  std::optional<Tiling> x = light_product(along_x);
  BlockShape shape = along_x.length > 256 ? BlockShape{256, 2} : BlockShape{128, 4};
  if (!x || along_x.length * along_x.element_bytes() > 6400) {
    x = factors_of(along_x);
    shape = {128, 2};
    if (x && (held_registers(along_x, *x) > point_registers || x->stride(0) % warp != 0)) x.reset();
  }
  if (!x || !y) return std::nullopt;

  y = fitted(along_y, *y, shape, 256 / along_y.element_bytes());
  x = fitted(along_x, *x, shape, shape.threads / x->stride(0));
  if (!x || !y || y->width * along_y.element_bytes() < 128) return std::nullopt;
  const PlaneTiling whole = scheduled(task, *y, *x);
  const int ring = whole.schedule.ring;
  const bool fits =
      ring <= task.chunk_planes && 5LL * ring * task.plane_bytes() <= 4LL * card.l2_bytes;
  return fits ? std::optional(whole) : std::nullopt;
}

}  // namespace whorl::fused
