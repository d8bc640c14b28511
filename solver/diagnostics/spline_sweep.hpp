// Takes the coefficients of three fields' splines through real space, past the Interpolators that
// wait for them. This happens at every step, so it has transforms of its own, which take the fields
// together and in larger chunks than those of RealSpace.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "solver/particles/interpolator.hpp"
#include "solver/transform/workspace.hpp"

namespace whorl {

template <class Real>
class SplineSweep {
 public:
  /// A spectral field, or with another multiplier its derivative.
  struct Source {
    Complex<Real>* modes;
    Multiplier<Real> multiplier{1, {}};
  };
  /// Returns source 0, 1 or 2. Its modes may be in slot 0, and need last only until the next call.
  using Sources = std::function<Source(int number)>;

  /// Plans the transforms, which overwrites the workspace.
  SplineSweep(Workspace<Real>& workspace, LoopCache& mode_loops);

  /// The interpolators must have begun, and have the same width. Collective.
  void run(const Sources& sources, std::span<Interpolator* const> interpolators);

 private:
  static constexpr int n_fields = 3;

  /// Returns the kernel that gives the modes of a source's coefficients.
  DivideBySpline<Real> divide(const Source& source, int width);
  Load z_load(const DivideBySpline<Real>& division) const;

  Workspace<Real>& workspace_;
  LoopCache& mode_loops_;
  Layout layout_ = spline_layout(workspace_.layout, !workspace_.backend.is_host());
  TransposePlan yx_plan_ = plan_yx_transpose(layout_, n_fields);
  Buffer<Real> chunk_{workspace_.backend, Index{n_fields} * layout_.chunk_rows() * layout_.n[0]};
  /// For each width, 1 over the spline's transform, as [axis][|m|].
  std::map<int, Buffer<Real>> factors_;
  std::unique_ptr<InversePass> inverse_z_, inverse_y_;
  std::unique_ptr<RealPass> inverse_x_;
};

extern template class SplineSweep<float>;
extern template class SplineSweep<double>;

}  // namespace whorl
