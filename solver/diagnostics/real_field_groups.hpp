// The quantities that can be seen in real space, in groups that go there together.
#pragma once

#include <string>
#include <vector>

#include "solver/diagnostics/context.hpp"

namespace whorl {

template <class Real>
struct RealFieldGroup {
  /// Of the fields of its chunks: first the sources, and then what `derive` makes of them.
  std::vector<std::string> quantities;
  std::vector<typename RealSpace<Real>::Source> sources;
  std::function<LoopKernel(const RealChunk<Real>&)> derive{};

  void sweep(RealSpace<Real>& space, Range planes,
             const typename RealSpace<Real>::Visit& visit) const {
    space.sweep(sources, planes, [&](const RealChunk<Real>& chunk) {
      if (derive) space.loops().run(derive(chunk));
      visit(chunk);
    });
  }
  void sweep(RealSpace<Real>& space, const typename RealSpace<Real>::Visit& visit) const {
    sweep(space, {0, space.layout().n[2]}, visit);
  }
};

/// The view that holds a visible field's components. That of `q` has the velocity gradients and the
/// dissipation too. It may use the spare fields, so it is good until the next one is made.
template <class Real>
RealFieldGroup<Real> real_fields_of(DiagnosticsContext<Real>& context, const VisibleField& field);

}  // namespace whorl
