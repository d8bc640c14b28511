// The spectral half of a stage: the forward z transform of the products, and the update of every
// mode. If the back end can, it does both in one kernel, a tile of z lines at a time, and also the
// next stage's inverse z transform. The products' modes and most results are then never stored.
#pragma once

#include <map>
#include <memory>

#include "solver/backend/loop_cache.hpp"
#include "solver/model/model.hpp"
#include "solver/transform/pipeline.hpp"

namespace whorl {

/// The evaluation whose products a stage ends with, and the grid of the next stage's first one.
template <class Real>
struct StageGrids {
  Evaluation<Real> last;
  GridShift<Real> next;
};

template <class Real>
class StageUpdate {
 public:
  /// Plans for the stages of `scheme`. The self-test overwrites the workspace and the two registers
  /// at `spare`, and leaves them as zero.
  StageUpdate(const Model<Real>& model, Workspace<Real>& workspace, Profile& profile,
              Pipeline<Real>& pipeline, LoopCache& loops, Scheme scheme, Fields<Real> spare,
              int n_components);

  /// Returns the products for `run`. A fused update transforms them along z itself, so for it they
  /// are left as they are.
  Fields<Real> forward_z(const Evaluation<Real>& evaluation) {
    return is_fused() ? pipeline_.dense_products() : pipeline_.forward_z(evaluation);
  }

  /// Advances the registers by one stage, and writes the stage's budget to `sums`. Returns how many
  /// of the next stage's inputs it has already transformed along z.
  int run(const Terms<Real>& terms, const Registers<Real>& registers, const AnyStage& stage,
          double dt, const StageGrids<Real>& grids, double* sums);

 private:
  bool is_fused() const { return !fused_updates_.empty(); }

  const Model<Real>& model_;
  Profile& profile_;
  Pipeline<Real>& pipeline_;
  LoopCache& loops_;
  std::map<Functor::Type, std::unique_ptr<SpectralUpdate>> fused_updates_;  ///< by type of kernel
};

extern template class StageUpdate<float>;
extern template class StageUpdate<double>;

}  // namespace whorl
