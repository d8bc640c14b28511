// What lies between one stage's middle forward passes and the next one's middle inverse passes: the
// outer forward passes, the update, and the outer inverse passes.
#pragma once

#include <map>
#include <memory>

#include "solver/backend/loop_cache.hpp"
#include "solver/model/model.hpp"
#include "solver/transform/pipeline.hpp"

namespace whorl {

/// It takes the three in one go, a tile at a time, if the back end can.
template <class Real>
class StageUpdate {
 public:
  /// Plans for the stages of `scheme`. That spoils the workspace and the two registers at `spare`,
  /// which it leaves as zero.
  StageUpdate(const Model<Real>& model, Workspace<Real>& workspace, Profile& profile,
              Pipeline<Real>& pipeline, LoopCache& loops, Scheme scheme, Fields<Real> spare,
              int n_components);

  /// Finds the products of `terms` itself. After the last stage there are no inverse passes.
  void run(Terms<Real> terms, const Registers<Real>& registers, const AnyStage& stage, double dt,
           double* sums);

 private:
  bool is_fused() const { return !fused_updates_.empty(); }

  const Model<Real>& model_;
  Profile& profile_;
  Pipeline<Real>& pipeline_;
  LoopCache& loops_;
  std::map<std::type_index, std::unique_ptr<SpectralUpdate>> fused_updates_;  ///< by type of body
};

extern template class StageUpdate<float>;
extern template class StageUpdate<double>;

}  // namespace whorl
