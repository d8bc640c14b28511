// Plans and runs the update of a stage, fused with the z transforms or as a loop of its own.
#include "solver/stepping/stage_update.hpp"

namespace whorl {
namespace {

/// A stage that reads and writes both registers, for the self-test.
AnyStage self_test_stage(Scheme scheme) {
  if (scheme == Scheme::etdrk4) return etdrk4_stages[1];
  return Stage{.carry = {1, 1, 1}, .result = {1, 1, 1}, .in_place = true, .budget = {1, 1, 1}};
}

}  // namespace

template <class Real>
StageUpdate<Real>::StageUpdate(const Model<Real>& model, Workspace<Real>& workspace,
                               Profile& profile, Pipeline<Real>& pipeline, LoopCache& loops,
                               Scheme scheme, Fields<Real> spare, int n_components)
    : model_(model), profile_(profile), pipeline_(pipeline), loops_(loops) {
  const AnyStage stage = self_test_stage(scheme);
  const Terms<Real> terms{spare, spare, {}, {}};
  const Registers<Real> in_place{spare, spare.from(n_components), spare};
  const std::span<std::byte> registers =
      std::as_writable_bytes(std::span(spare[0], spare[2 * n_components]));

  // The fused update writes where it has read, so it is faster on whole rows, padding included.
  PassShape shape = workspace.z_shape(workspace.layout);
  shape.used_columns = shape.columns;

  const Evaluation<Real> evaluation = pipeline.sample_evaluation();
  for (const auto& part : model.parts) {
    const ModeKernel sample = part.update_in_pass(terms, in_place, stage, 1,
                                                  {1, true, true, evaluation, evaluation.shift});
    if (fused_updates_.contains(sample.type())) continue;
    auto update = workspace.backend.spectral_update(shape, sample, dense_fields(workspace.slots()),
                                                    {registers,
                                                     workspace.slot_bytes(0, sample.n_inputs()),
                                                     workspace.slot_bytes(0, workspace.size.slots),
                                                     {},
                                                     true});
    if (!update) {
      fused_updates_.clear();
      break;
    }
    fused_updates_[sample.type()] = std::move(update);
  }
  if (!is_fused()) {
    for (const auto& part : model.parts) loops.plan(part.update({}, {}, stage, 0));
  }
  workspace.backend.zero(registers.data(), registers.size());
  workspace.clear();
}

/// The scalars are updated first, because they read the velocity that the equation set's update
/// overwrites. A scalar's next input would then overwrite products of the set that are still
/// needed, so only the set's own update goes on to transform its next inputs.
template <class Real>
int StageUpdate<Real>::run(const Terms<Real>& terms, const Registers<Real>& registers,
                           const AnyStage& stage, double dt, const StageGrids<Real>& grids,
                           double* sums) {
  const bool is_last = std::visit([](const auto& any) { return any.is_last(); }, stage);
  // A stage with two evaluations transforms its input a second time.
  const bool rereads_result = model_.has_driven_scalars || grids.last.earlier.data != nullptr;
  int inputs_done = 0;
  for (auto part = model_.parts.rbegin(); part != model_.parts.rend(); ++part) {
    double* own_sums = sums + n_budget * part->first_field;
    if (!is_fused()) {
      profile_.time(Phase::update,
                    [&] { loops_.run(part->update(terms, registers, stage, dt), own_sums); });
      continue;
    }
    const bool goes_on = part->first_field == 0 && !is_last;
    const ModeKernel kernel = part->update_in_pass(
        terms, registers, stage, dt,
        {pipeline_.scale(grids.last), goes_on, !goes_on || rereads_result, grids.last, grids.next});
    profile_.time(Phase::fused_update, [&] {
      fused_updates_.at(kernel.type())
          ->run(kernel, dense_fields(terms.products.from(part->first_product)), own_sums);
    });
    inputs_done = kernel.n_inputs();
  }
  return inputs_done;
}

template class StageUpdate<float>;
template class StageUpdate<double>;

}  // namespace whorl
