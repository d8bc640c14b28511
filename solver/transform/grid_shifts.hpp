// Holds the tables of phase factors for the shifts of the grid that a step and the outputs use.
#pragma once

#include <algorithm>

#include "solver/backend/loop_cache.hpp"
#include "solver/kernels/grid_shift.hpp"
#include "solver/problem/phase_shifts.hpp"

namespace whorl {

template <class Real>
class GridShifts {
 public:
  GridShifts(Backend& backend, Vec3<int> n)
      : n_(n),
        reach_(reach_of(n)),
        factors_(backend, size(n)),
        loop_(backend, {length(), 3, n_shifts}) {
    begin_step(0);
  }

  /// The complex elements of all the tables.
  static Index size(Vec3<int> n) { return Index{3} * n_shifts * (2 * reach_of(n) + 1); }

  /// The grid itself, and the grid that is half a cell further along the diagonal.
  GridShift<Real> none() const { return shift(n_stages); }
  GridShift<Real> half_cell() const { return shift(n_stages + 1); }

  /// Fills the tables that `of_stage` returns with the shifts of step number `step`.
  void begin_step(Index step) {
    for (int stage = 0; stage < n_stages; ++stage) cells_[stage] = shift_of_stage(step, stage);
    cells_[n_stages + 1] = {0.5, 0.5, 0.5};
    Array<Vec3<double>, n_shifts> distances = cells_;
    for (Vec3<double>& distance : distances) {
      for (int axis = 0; axis < 3; ++axis) distance[axis] /= n_[axis];
    }
    loop_.run(LoopKernel(FillShifts<Real, n_shifts>{shift(0).factors, reach_, distances}));
  }
  GridShift<Real> of_stage(int stage) const { return shift(stage); }

  /// The distance of one of these shifts along each axis, in cells.
  Vec3<double> cells_of(GridShift<Real> which) const {
    return cells_[static_cast<int>((which.factors.data - shift(0).factors.data) / length() / 3)];
  }

 private:
  static constexpr int n_stages = stage_shifts.size();
  static constexpr int n_shifts = n_stages + 2;

  static int reach_of(Vec3<int> n) { return std::ranges::max(n) / 2 + most_mode_lanes; }
  int length() const { return 2 * reach_ + 1; }
  GridShift<Real> shift(int number) const {
    return {Fields<Real>{factors_.data() + reach_, length()}.from(3 * number)};
  }

  Vec3<int> n_;
  int reach_;  ///< the largest |m| in a table. A load asks for every mz, and Lanes for further mx.
  Buffer<Complex<Real>> factors_;
  LoopCache loop_;
  Array<Vec3<double>, n_shifts> cells_{};
};

}  // namespace whorl
