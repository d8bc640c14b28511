// Defines the fused kernel that takes z planes through their y, x and y transforms.
// kernels/fused/plane_schedule.hpp explains it. WHORL_TILING is for the y transforms,
// WHORL_X_TILING for the product, and WHORL_SCHEDULE holds the numbers in the PlaneSchedule.
#include "solver/cuda/device/tile.cuh"

namespace whorl {

/// Holds the block until a counter has reached its count. The block then sees all that was written
/// before that counter was raised.
inline void wait_for(const int* counters, fused::PlaneSchedule::Condition condition) {
  while (threadIdx.x == 0) {
    int count = 0;
    asm volatile("ld.acquire.gpu.s32 %0, [%1];"
                 : "=r"(count)
                 : "l"(counters + condition.counter)
                 : "memory");
    if (count >= condition.count) break;
    __nanosleep(100);
  }
  __syncthreads();
}

inline void count_as_done(int* counter) {
  __syncthreads();
  if (threadIdx.x == 0) asm volatile("red.release.gpu.add.s32 [%0], 1;" ::"l"(counter) : "memory");
}

WHORL_TILE_KERNEL run(const Complex<Real>* y_roots, const Complex<Real>* x_roots, Functor load,
                      WHORL_MAP map, Functor store, Complex<Real>* ring, int* counters, int planes,
                      double* peak) {
  constexpr fused::PlaneSchedule schedule{WHORL_SCHEDULE};
  const fused::PlaneSchedule::Task task = schedule.task_of(blockIdx.x);
  if (task.plane < 0 || task.plane >= planes) return;

  wait_for(counters, schedule.before(task));
  Real highest = 0;
  fused::PlaneTile<tiling, fused::Tiling{WHORL_X_TILING}, WHORL_MAP, Block>{y_roots, x_roots, ring,
                                                                            schedule}
      .run(task, with_constants(load), map, with_constants(store), peak != nullptr, highest);
  count_as_done(counters + schedule.counter_of(task));
  if (peak != nullptr && task.part == schedule.product) raise_peak(peak, highest);
}

}  // namespace whorl
