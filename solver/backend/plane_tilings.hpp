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

constexpr std::optional<PlaneTiling> plane_tiling_for(const PlaneTask& task) {
  constexpr int threads = 256;
  constexpr int blocks = 2;
  const Card card = task.along_y.card;
  if (card.largest_cluster == 1) return std::nullopt;
  const int room = card.shared_limit / blocks - shared_overhead;
  const auto widest = [&](const Task& part, int width) -> std::optional<Tiling> {
    std::optional<Tiling> tiling = factorised(
        part, {.length = part.length, .cut = part.cut, .threads = threads, .blocks = blocks},
        part.length);
    for (; tiling && width > 0; width = part.kernel == Kernel::pass ? width / 2 : width - 1) {
      tiling->width = width;
      const Tiling spread = spread_over_banks(part, *tiling);
      if (part.shared_bytes(spread) <= room) return spread;
    }
    return std::nullopt;
  };
  if (std::max(task.along_x.length, task.along_y.length) > 1024) return std::nullopt;
  const std::optional<Tiling> y = widest(task.along_y, 256 / task.along_y.element_bytes());
  const std::optional<Tiling> x = widest(task.along_x, ceil_div(8 * threads, task.along_x.length));
  if (!y || !x) return std::nullopt;

  const PlaneTiling whole = scheduled(task, *y, *x);
  if (whole.schedule.ring > task.chunk_planes) return std::nullopt;
  return whole;
}

}  // namespace whorl::fused
