// The quantities that can be seen in real space, in groups that go there together.
#pragma once

#include <optional>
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
  std::optional<ScratchComponents> scratch{};  ///< which holds the sources, unless the state does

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

/// Returns the group that holds a visible field's components. The group of `q` also has the
/// velocity gradients and the dissipation.
template <class Real>
RealFieldGroup<Real> real_fields_of(DiagnosticsContext<Real>& context, const VisibleField& field);

}  // namespace whorl
