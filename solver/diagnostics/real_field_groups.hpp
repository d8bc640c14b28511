// Groups the real-space quantities that are computed together, such as a vector's components and
// its magnitude.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "solver/diagnostics/context.hpp"

namespace whorl {

template <class Real>
struct RealFieldGroup {
  /// The names of the fields in each chunk: first the sources, and then those that `derive`
  /// computes from them.
  std::vector<std::string> quantities;
  std::vector<typename RealSpace<Real>::Source> sources;
  std::function<LoopKernel(const RealChunk<Real>&)> derive{};
  std::optional<ScratchComponents> scratch{};  ///< holds sources that are not part of the state

  /// Calls `visit` on each chunk that overlaps `planes`, with all the quantities computed.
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
