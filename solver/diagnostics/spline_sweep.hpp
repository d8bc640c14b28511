// Takes the coefficients of some fields' splines through real space, past the Interpolators that
// wait for them.
#pragma once

#include "core/grid.hpp"
#include "solver/diagnostics/real_space.hpp"
#include "solver/particles/interpolator.hpp"

namespace whorl {

template <class Real>
class SplineSweep {
 public:
  using Sources = std::vector<typename RealSpace<Real>::NumberedSource>;

  SplineSweep(Workspace<Real>& workspace, RealSpace<Real>& space, LoopCache& mode_loops)
      : workspace_(workspace), space_(space), mode_loops_(mode_loops) {}

  /// There may be up to three sources. The interpolators must have begun, and have the same width.
  /// Collective.
  void run(const Sources& sources, const typename RealSpace<Real>::ModesOf& modes_of,
           std::span<Interpolator* const> interpolators);

 private:
  /// Returns slot 0 of the workspace, with the modes of the coefficients in it.
  Complex<Real>* coefficients_of(const Complex<Real>* modes, int width);

  Workspace<Real>& workspace_;
  RealSpace<Real>& space_;
  LoopCache& mode_loops_;
  Buffer<Real> chunk_{workspace_.backend, 3 * space_.field_stride()};
  /// For each width, 1 over the spline's transform, as [axis][|m|].
  std::map<int, Buffer<double>> factors_;
};

extern template class SplineSweep<float>;
extern template class SplineSweep<double>;

}  // namespace whorl
