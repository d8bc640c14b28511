// Finds the largest signal rate in a chunk's real rows, for the CFL condition. The fused real-space
// product finds it by itself, so only the cuFFT paths need this kernel.
#include "solver/cuda/device/cells.cuh"

extern "C" __global__ void run(whorl::Functor functor, double* peak) {
  double highest = 0;
  whorl::for_each_cell(
      [&](whorl::Cell cell) { highest = fmax(highest, double{functor.signal_rate(cell)}); });
  whorl::raise_peak(peak, highest);
}
