// Plans the transforms along each axis, and runs them in order with the transposes between them.
#include "solver/transform/pipeline.hpp"

#include <utility>

namespace whorl {

/// The y and x transforms of a chunk on slabs, which a PlaneProduct is tested against.
template <class Real>
class Pipeline<Real>::SeparatePasses final : public PlaneProduct {
 public:
  explicit SeparatePasses(const Pipeline& pipeline) : pipeline_(pipeline) {}

  void run(const Load& load, const Store& store, int /*planes*/, double* peak) override {
    pipeline_.inverse_y_->run(load, pipeline_.workspace_.chunk_in.data());
    pipeline_.product_->run(peak);
    pipeline_.forward_y_->run(pipeline_.workspace_.chunk_out.data(), store);
  }
  void set_kernel(const PointKernel& kernel) override { pipeline_.product_->set_kernel(kernel); }

 private:
  const Pipeline& pipeline_;
};

template <class Real>
Pipeline<Real>::Pipeline(Workspace<Real>& workspace, Profile& profile, Inputs inputs,
                         const PointKernel& kernel, const GridShifts<Real>* shifts)
    : workspace_(workspace),
      layout_(workspace.layout),
      profile_(profile),
      inputs_(std::move(inputs)),
      shifts_(shifts),
      n_inputs_(kernel.n_inputs()),
      n_products_(kernel.n_products()),
      input_plan_(plan_yx_transpose(layout_, n_inputs_)),
      product_plan_(plan_yx_transpose(layout_, n_products_)) {
  constexpr Precision precision = precision_of<Real>;
  Backend& backend = workspace.backend;
  const Fields<Real> slots = workspace.slots();
  const auto spare = workspace.slot_bytes(0, 1);
  const auto y_side = workspace.y_map_bytes(std::max(n_inputs_, n_products_));
  const PassShape along_z = workspace.z_shape(layout_);
  const auto along_y = [&](int fields) { return workspace.y_shape(layout_, fields); };

  for (int input = 0; input < n_inputs_; ++input) {
    const Load sample = inputs_(slots.from(1), input, sample_evaluation().shift);
    std::unique_ptr<InversePass>& pass = inverse_z_[sample.type()];
    if (!pass) pass = backend.inverse_pass(along_z, sample, {y_side, spare});
  }
  const YMap<Real> y_map = workspace.y_map(layout_, 0);
  if (n_inputs_ > 0) {
    inverse_y_ =
        backend.inverse_pass(along_y(n_inputs_), Load(y_map), {y_side, workspace.chunk_in.bytes()});
  }

  const ProductRows along_x{precision,
                            layout_.n[0],
                            layout_.chunk_rows(),
                            Load(workspace.x_map(layout_, Chunk::inputs, n_inputs_)),
                            kernel,
                            Store(workspace.x_map(layout_, Chunk::products, n_products_)),
                            XMap<Real>::last_stored(layout_),
                            layout_.chunk_planes};
  product_ = backend.real_space_product(
      along_x, {workspace.x_map_bytes(Chunk::inputs), workspace.x_map_bytes(Chunk::products)});
  forward_y_ = backend.forward_pass(along_y(n_products_), Store(y_map),
                                    {workspace.chunk_out.bytes(), y_side});
  if (n_inputs_ > 0 && layout_.y_split.parts == 1) {
    workspace.clear();
    const auto& larger = n_inputs_ > n_products_ ? workspace.chunk_in : workspace.chunk_out;
    SeparatePasses separate(*this);
    planes_ = backend.plane_product({along_y(std::max(n_inputs_, n_products_)), Load(y_map),
                                     Store(y_map), along_x, larger.data()},
                                    separate, {y_side, y_side});
  }
  forward_z_ = backend.forward_pass(along_z, z_store(sample_evaluation(), 0, slots[1]),
                                    {spare, workspace.slot_bytes(1, 1)});
  workspace.clear();
}

template <class Real>
Fields<Real> Pipeline<Real>::run(Fields<Real> state, Fields<Real> spare) {
  const Evaluation<Real> last =
      shifts_ != nullptr ? evaluate_half_shifted(state, spare) : Evaluation<Real>{};
  inverse_z(state, last.shift);
  through_real_space(nullptr);
  return forward_z(last);
}

/// Each mode of the second evaluation is added to that of the first, in place.
template <class Real>
void Pipeline<Real>::run_into(Fields<Real> state, Fields<Real> modes) {
  const Evaluation<Real> last =
      shifts_ != nullptr ? evaluate_half_shifted(state, modes) : Evaluation<Real>{};
  inverse_z(state, last.shift);
  through_real_space(nullptr);
  forward_z(last, modes);
}

template <class Real>
Evaluation<Real> Pipeline<Real>::evaluate_half_shifted(Fields<Real> state, Fields<Real> spare,
                                                       int dense_inputs) {
  inverse_z(state, shifts_->half_cell(), dense_inputs);
  through_real_space(nullptr);
  forward_z({shifts_->half_cell(), 0.5}, spare);
  return {shifts_->none(), 0.5, spare};
}

template <class Real>
void Pipeline<Real>::inverse_z(Fields<Real> state, GridShift<Real> shift, int dense_inputs) {
  if (kernel_on_) kernel_ = kernel_on_(shift);
  if (derive_ && dense_inputs < n_inputs_) derive_(state);
  for (int input = n_inputs_ - 1; input >= dense_inputs; --input) {
    const Load load = inputs_(state, input, shift);
    profile_.time(Phase::z_transform,
                  [&] { inverse_z_.at(load.type())->run(load, workspace_.slots()[input + 1]); });
  }
}

/// On pencils, the y transforms hide the transposes among q ranks. This chunk's products travel
/// during the next chunk's inverse y transform, and the next chunk's inputs travel during this
/// chunk's forward y transform.
template <class Real>
void Pipeline<Real>::through_real_space(double* peak,
                                        const std::function<void(Range z)>& before_chunk) {
  if (planes_ && !before_chunk) return through_planes(peak);
  const bool looks_ahead = layout_.y_split.parts > 1;
  PipelinedTranspose<Real> zy_transpose(workspace_, layout_, n_inputs_, n_products_);
  Signal inputs;
  for (int chunk = 0; chunk < layout_.chunks(); ++chunk) {
    if (chunk == 0 || !looks_ahead) inputs = inverse_y(zy_transpose, chunk);
    if (const Range z = layout_.planes(chunk); z.count > 0) {
      if (before_chunk) before_chunk(z);
      place_kernel(*product_, chunk);
      wait(inputs);
      const Signal products = real_space_product(peak);
      if (looks_ahead && chunk + 1 < layout_.chunks()) inputs = inverse_y(zy_transpose, chunk + 1);
      wait(products);
      forward_y(chunk);
    }
    among_ranks([&] { zy_transpose.leave(chunk); });
  }
}

/// A single rank takes all its planes at once. Several go chunk by chunk, so that MPI is called
/// often enough to keep their messages moving.
template <class Real>
void Pipeline<Real>::through_planes(double* peak) {
  const auto run_from = [&](int chunk, int planes) {
    const YMap<Real> map = workspace_.y_map(layout_, chunk);
    place_kernel(*planes_, chunk);
    profile_.time(Phase::planes, [&] { planes_->run(Load(map), Store(map), planes, peak); });
    if (const auto share = planes_->share_along_x()) profile_.split_planes(*share);
  };
  if (layout_.z_split.parts == 1) return run_from(0, layout_.z.count);

  PipelinedTranspose<Real> zy_transpose(workspace_, layout_, n_inputs_, n_products_);
  for (int chunk = 0; chunk < layout_.chunks(); ++chunk) {
    among_ranks([&] { zy_transpose.enter(chunk); });
    if (const Range z = layout_.planes(chunk); z.count > 0) run_from(chunk, z.count);
    among_ranks([&] { zy_transpose.leave(chunk); });
  }
}

template <class Real>
template <class Plan>
void Pipeline<Real>::place_kernel(Plan& plan, int chunk) {
  if (!kernel_) return;
  kernel_->move_to(layout_.planes(chunk).first);
  plan.set_kernel(*kernel_);
}

template <class Real>
Signal Pipeline<Real>::inverse_y(PipelinedTranspose<Real>& zy_transpose, int chunk) {
  among_ranks([&] { zy_transpose.enter(chunk); });
  if (n_inputs_ == 0 || layout_.planes(chunk).count == 0) return at_once;
  profile_.time(Phase::y_transform, [&] {
    inverse_y_->run(Load(workspace_.y_map(layout_, chunk)), workspace_.chunk_in.data());
  });
  return start_transpose(Chunk::inputs, input_plan_);
}

template <class Real>
Signal Pipeline<Real>::real_space_product(double* peak) {
  profile_.time(Phase::product, [&] { product_->run(peak); });
  return start_transpose(Chunk::products, product_plan_);
}

/// A chunk's products overwrite its inputs, plane for plane.
template <class Real>
void Pipeline<Real>::forward_y(int chunk) {
  profile_.time(Phase::y_transform, [&] {
    forward_y_->run(workspace_.chunk_out.data(), Store(workspace_.y_map(layout_, chunk)));
  });
}

template <class Real>
Signal Pipeline<Real>::start_transpose(Chunk chunk, const TransposePlan& plan) {
  Signal is_done = at_once;
  among_ranks([&] { is_done = workspace_.start_among_q(chunk, plan); });
  return is_done;
}

template <class Real>
void Pipeline<Real>::wait(const Signal& is_done) {
  among_ranks([&] { workspace_.transpose.wait(is_done); });
}

/// If `modes` is the slots, each transform writes to the slot that the one before it has freed.
template <class Real>
void Pipeline<Real>::forward_z(const Evaluation<Real>& evaluation, Fields<Real> modes) {
  for (int product = 0; product < n_products_; ++product) {
    profile_.time(Phase::z_transform, [&] {
      forward_z_->run(dense_products()[product], z_store(evaluation, product, modes[product]));
    });
  }
}

template <class Real>
Store Pipeline<Real>::z_store(const Evaluation<Real>& evaluation, int product,
                              Complex<Real>* modes) const {
  const ZMap<Real> map{workspace_.modes.map(), modes, scale(evaluation)};
  if (shifts_ == nullptr) return Store(map);
  return Store(ShiftedStore<Real>{map, evaluation.shift, evaluation.earlier[product]});
}

template class Pipeline<float>;
template class Pipeline<double>;

}  // namespace whorl
