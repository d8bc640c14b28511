#include "solver/cuda/device/cells.cuh"

extern "C" __global__ void run(whorl::Functor functor, double* peak) {
  double highest = 0;
  whorl::for_each_cell(
      [&](whorl::Cell cell) { highest = fmax(highest, double{functor.signal_rate(cell)}); });
  whorl::raise_peak(peak, highest);
}
