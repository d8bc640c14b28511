// The inverse half of a pipeline, for fields that are to be looked at. It goes a field at a time,
// in chunks that are small enough to hold many.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "solver/backend/loop_cache.hpp"
#include "solver/kernels/real_space_kernels.hpp"
#include "solver/transform/workspace.hpp"

namespace whorl {

/// The most real fields that a chunk holds.
inline constexpr int most_real_fields = 11;

/// The same modes, with the points of a grid of `n`, which is no finer.
Layout diagnostic_layout(Layout layout, Vec3<int> n);

template <class Real>
class RealSpace {
 public:
  /// A spectral field, or its derivative along an axis. Those along x and y come free with the
  /// field itself, and the rest take a slot of the workspace each.
  struct Source {
    Complex<Real>* field;
    std::optional<int> axis{};
  };
  using Visit = std::function<void(const RealChunk<Real>&)>;

  /// Planning spoils the workspace.
  RealSpace(Workspace<Real>& workspace, Vec3<double> k_unit, Vec3<int> n);

  const Layout& layout() const { return layout_; }
  /// The loops over every point of a chunk.
  LoopCache& loops() { return loops_; }

  /// Visits each of this rank's chunks that holds some of `planes`, with a field for each source.
  /// Collective, but `visit` must not be.
  void sweep(const std::vector<Source>& sources, Range planes, const Visit& visit);

 private:
  Multiplier<Real> multiplier(std::optional<int> axis) const;
  void to_points(int slot, std::optional<int> axis, int chunk, Real* points);
  Load z_load(const Source& source) const;
  Load y_load(int slot, std::optional<int> axis, int chunk) const;

  Workspace<Real>& workspace_;
  Vec3<double> k_unit_;
  Layout layout_;
  TransposePlan yx_plan_ = plan_yx_transpose(layout_, 1);
  LoopCache loops_{workspace_.backend, {layout_.n[0], layout_.chunk_rows(), 1}};

  std::unique_ptr<InversePass> inverse_z_, inverse_y_;
  std::unique_ptr<RealPass> inverse_x_;  ///< null on a rank that has no points of a coarse grid
};

extern template class RealSpace<float>;
extern template class RealSpace<double>;

}  // namespace whorl
