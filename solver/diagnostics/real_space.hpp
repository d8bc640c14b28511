// Transforms spectral fields and their derivatives to real space for the diagnostics. Unlike a
// Pipeline, it has no forward transform. It transforms one field at a time, and its chunks have
// fewer planes, so that a chunk can hold many fields.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "solver/backend/loop_cache.hpp"
#include "solver/kernels/real_space_kernels.hpp"
#include "solver/transform/plane_slider.hpp"
#include "solver/transform/workspace.hpp"

namespace whorl {

/// The most real fields that a chunk holds for the built-in outputs.
inline constexpr int most_real_fields = 11;

/// Returns a layout with the same modes, but with smaller chunks and a grid of `n` points, which
/// must be no finer than the original. On a CPU a chunk is one plane. The order of the diagnostics'
/// sums then owes nothing to the run's own chunks, whose size may depend on the threads.
Layout diagnostic_layout(Layout layout, Vec3<int> n, bool on_gpu);

template <class Real>
class RealSpace {
 public:
  /// A spectral field, or its derivative along an axis. A field shares its z transform and its slot
  /// of the workspace with its x and y derivatives. A z derivative needs a slot of its own.
  struct Source {
    Complex<Real>* field;
    std::optional<int> axis{};
  };
  /// The same, for a spectral field that is known by its number.
  struct NumberedSource {
    int number;
    std::optional<int> axis;
    int place;  ///< among the fields of a chunk
  };
  /// Returns the modes of such a field. They may be in slot 0, and need last only until the next
  /// call.
  using ModesOf = std::function<Complex<Real>*(int number)>;
  using Visit = std::function<void(const RealChunk<Real>&)>;

  /// Plans the transforms, which overwrites the workspace.
  RealSpace(Workspace<Real>& workspace, Vec3<double> k_unit, Vec3<int> n);

  const Layout& layout() const { return layout_; }
  Extent chunk_extent() const { return {layout_.n[0], layout_.chunk_rows(), 1}; }
  /// The loops over every point of a chunk.
  LoopCache& loops() { return loops_; }

  /// Calls `visit` on each of this rank's chunks that overlaps `planes`. The chunk has one real
  /// field for each source. The call is collective, but `visit` must not communicate.
  void sweep(const std::vector<Source>& sources, Range planes, const Visit& visit);
  /// The same, for a chunk in the caller's memory. Its fields are `field_stride()` apart.
  void sweep(const std::vector<NumberedSource>& sources, const ModesOf& modes_of, Real* points,
             Range planes, const Visit& visit);
  Index field_stride() const;
  /// Returns the factor that takes the derivative along an axis, or 1 if there is none.
  Multiplier<Real> multiplier(std::optional<int> axis) const;

 private:
  bool copies_plainly(std::optional<int> axis) const;
  void to_points(int slot, std::optional<int> axis, int chunk, Real* points);
  Load z_load(const Source& source) const;
  Load y_load(int slot, std::optional<int> axis, int chunk) const;

  Workspace<Real>& workspace_;
  Vec3<double> k_unit_;
  Layout layout_;
  TransposePlan yx_plan_ = plan_yx_transpose(layout_, 1);
  LoopCache loops_{workspace_.backend, chunk_extent()};
  PlaneSlider<Real> slider_{workspace_.backend, workspace_.modes, layout_.n[2]};

  std::unique_ptr<InversePass> inverse_z_, inverse_y_;
  std::unique_ptr<RealPass> inverse_x_;  ///< null on a rank that has no points of a coarse grid
};

extern template class RealSpace<float>;
extern template class RealSpace<double>;

}  // namespace whorl
