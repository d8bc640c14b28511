#include "solver/stepping/stage_update.hpp"

namespace whorl {
namespace {

/// A stage that reads and writes both registers, for the start-up check.
AnyStage self_test_stage(Scheme scheme) {
  if (scheme == Scheme::etdrk4) return etdrk4_stages[1];
  return Stage{{1, 1, 1}, {1, 1, 1}, 0, 0, true, 1, 1, 1, 0};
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

  // It writes where it has read, so whole cache lines cost less than parts of them.
  PassShape shape = pipeline.z_shape();
  shape.used_columns = shape.columns;

  for (const auto& part : model.parts) {
    const ModeKernel sample = part.update_in_pass(terms, in_place, stage, 1, {1, true, true});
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

/// Scalars go first, because they read the velocity that the set's update overwrites. Their next
/// inputs would then land on the set's products, so those have passes of their own.
template <class Real>
void StageUpdate<Real>::run(Terms<Real> terms, const Registers<Real>& registers,
                            const AnyStage& stage, double dt, double* sums) {
  const bool is_last = std::visit([](const auto& any) { return any.is_last(); }, stage);
  terms.products = is_fused() ? pipeline_.dense_products() : pipeline_.forward_z();
  int inputs_done = 0;
  for (auto part = model_.parts.rbegin(); part != model_.parts.rend(); ++part) {
    double* own_sums = sums + n_budget * part->first_field;
    if (!is_fused()) {
      profile_.time(Phase::update,
                    [&] { loops_.run(part->update(terms, registers, stage, dt), own_sums); });
      continue;
    }
    const bool goes_on = part->first_field == 0 && !is_last;
    const ModeKernel body =
        part->update_in_pass(terms, registers, stage, dt,
                             {pipeline_.scale(), goes_on, !goes_on || model_.has_driven_scalars});
    profile_.time(Phase::fused_update, [&] {
      fused_updates_.at(body.type())
          ->run(body, dense_fields(terms.products.from(part->first_product)), own_sums);
    });
    inputs_done = body.n_inputs();
  }
  if (!is_last) pipeline_.inverse_z(registers.result, inputs_done);
}

template class StageUpdate<float>;
template class StageUpdate<double>;

}  // namespace whorl
