#include "solver/pipeline.hpp"

#include <utility>

namespace whorl {

template <class Real>
Pipeline<Real>::Pipeline(Workspace<Real>& workspace, Profile& profile, Inputs inputs,
                         const PointMap& map)
    : workspace_(workspace),
      layout_(workspace.layout),
      profile_(profile),
      inputs_(std::move(inputs)),
      n_inputs_(map.n_inputs()),
      n_products_(map.n_products()),
      outer_routes_(outer_routes(layout_)),
      input_routes_(middle_routes(layout_, n_inputs_)),
      product_routes_(middle_routes(layout_, n_products_)) {
  constexpr Precision precision = precision_of<Real>;
  Backend& backend = workspace.backend;
  const Fields<Real> slots = workspace.slots();
  const auto spare = workspace.slot_bytes(0, 1);
  const auto halves = workspace.slot_bytes(1, std::max(n_inputs_, n_products_));
  const PassShape outer = outer_shape();
  const auto middle = [&](int fields) {
    return PassShape{
        precision,      layout_.n[1],          layout_.pitch, fields, layout_.chunk_planes,
        layout_.cut[1], layout_.used_columns()};
  };

  for (int input = 0; input < n_inputs_; ++input) {
    const Load sample = inputs_(slots.from(1), input);
    std::unique_ptr<InversePass>& pass = outer_inverse_[sample.type()];
    if (!pass) pass = backend.inverse_pass(outer, sample, {halves, spare});
  }
  if (n_inputs_ > 0) {
    middle_inverse_ = backend.inverse_pass(middle(n_inputs_), Load(middle_map(0)),
                                           {halves, workspace.chunk_in.bytes()});
  }

  // An exchange on either side moves the rows to the other chunk.
  const auto& rows_in = splits_y() ? workspace.chunk_out : workspace.chunk_in;
  const auto& rows_out = splits_y() ? workspace.chunk_in : workspace.chunk_out;
  turn_around_ = backend.turn_around(
      {precision, layout_.n[0], layout_.chunk_rows(), Load(inner_map(rows_in, n_inputs_)), map,
       Store(inner_map(rows_out, n_products_)), InnerMap<Real>::last_stored(layout_)},
      {rows_in.bytes(), rows_out.bytes()});

  middle_forward_ = backend.forward_pass(middle(n_products_), Store(middle_map(0)),
                                         {workspace.chunk_out.bytes(), halves});
  outer_forward_ = backend.forward_pass(outer, Store(OuterMap<Real>{layout_, slots[1], 1}),
                                        {spare, workspace.slot_bytes(1, 1)});
  workspace.clear();
}

template <class Real>
PassShape Pipeline<Real>::outer_shape() const {
  return {precision_of<Real>, layout_.n[2],   layout_.pitch,         1,
          layout_.my.size(),  layout_.cut[2], layout_.used_columns()};
}

template <class Real>
MiddleMap<Real> Pipeline<Real>::middle_map(int first_plane) const {
  return {layout_, workspace_.slots().from(1), first_plane};
}

template <class Real>
InnerMap<Real> Pipeline<Real>::inner_map(const Buffer<Complex<Real>>& chunk, int fields) const {
  return {layout_, {chunk.data(), Index{layout_.chunk_rows()} * fields * layout_.pitch}};
}

template <class Real>
Fields<Real> Pipeline<Real>::run(Fields<Real> state, double* peak,
                                 const std::function<void(Range z)>& before_chunk) {
  outer_inverse(state);
  through_real_space(peak, before_chunk);
  return outer_forward();
}

template <class Real>
void Pipeline<Real>::through_real_space(double* peak,
                                        const std::function<void(Range z)>& before_chunk) {
  for (int plane = 0; plane < layout_.z.count; plane += layout_.chunk_planes) {
    if (before_chunk) {
      before_chunk(
          {layout_.z.first + plane, std::min(layout_.chunk_planes, layout_.z.count - plane)});
    }
    run_chunk(plane, peak);
  }
}

template <class Real>
void Pipeline<Real>::outer_inverse(Fields<Real> state, int dense_inputs) {
  const Fields<Real> slots = workspace_.slots();
  for (int input = dense_inputs - 1; splits_z() && input >= 0; --input) {
    profile_.time(Phase::exchange, [&] {
      workspace_.among_p.inward(outer_routes_, slots[input], slots[input + 1]);
    });
  }
  for (int input = dense_inputs; input < n_inputs_; ++input) {
    Complex<Real>* dense = slots[splits_z() ? 0 : input + 1];
    const Load load = inputs_(state, input);
    profile_.time(Phase::outer, [&] { outer_inverse_.at(load.type())->run(load, dense); });
    if (splits_z()) {
      profile_.time(Phase::exchange,
                    [&] { workspace_.among_p.inward(outer_routes_, dense, slots[input + 1]); });
    }
  }
}

/// A chunk's products overwrite its inputs, plane for plane.
template <class Real>
void Pipeline<Real>::run_chunk(int first_plane, double* peak) {
  Complex<Real>* in = workspace_.chunk_in.data();
  Complex<Real>* out = workspace_.chunk_out.data();
  if (n_inputs_ > 0) {
    profile_.time(Phase::middle, [&] { middle_inverse_->run(Load(middle_map(first_plane)), in); });
    if (splits_y()) {
      profile_.time(Phase::exchange, [&] { workspace_.among_q.inward(input_routes_, in, out); });
    }
  }
  profile_.time(Phase::inner, [&] { turn_around_->run(peak); });
  if (splits_y()) {
    profile_.time(Phase::exchange, [&] { workspace_.among_q.outward(product_routes_, in, out); });
  }
  profile_.time(Phase::middle, [&] { middle_forward_->run(out, Store(middle_map(first_plane))); });
}

/// Each pass writes to the slot that has just been freed: by its own exchange if there is one, and
/// otherwise by the pass before.
template <class Real>
Fields<Real> Pipeline<Real>::outer_forward() {
  const Fields<Real> slots = workspace_.slots();
  const Fields<Real> products = slots.from(splits_z() ? 1 : 0);
  for (int product = 0; product < n_products_; ++product) {
    Complex<Real>* dense = slots[splits_z() ? 0 : product + 1];
    if (splits_z()) {
      profile_.time(Phase::exchange,
                    [&] { workspace_.among_p.outward(outer_routes_, slots[product + 1], dense); });
    }
    profile_.time(Phase::outer, [&] {
      outer_forward_->run(dense, Store(OuterMap<Real>{layout_, products[product], scale()}));
    });
  }
  return products;
}

template <class Real>
Fields<Real> Pipeline<Real>::collect_products() {
  const Fields<Real> slots = workspace_.slots();
  if (!splits_z()) return slots.from(1);
  for (int product = 0; product < n_products_; ++product) {
    profile_.time(Phase::exchange, [&] {
      workspace_.among_p.outward(outer_routes_, slots[product + 1], slots[product]);
    });
  }
  return slots;
}

template class Pipeline<float>;
template class Pipeline<double>;

}  // namespace whorl
