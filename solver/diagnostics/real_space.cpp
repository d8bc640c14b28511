// Implements the inverse transforms that the diagnostics use, along z, y and x.
#include "solver/diagnostics/real_space.hpp"

#include <algorithm>

#include "solver/model/model.hpp"
#include "solver/transform/pipelined_transpose.hpp"

namespace whorl {

Layout diagnostic_layout(Layout layout, Vec3<int> n, bool on_gpu) {
  layout.n = n;
  layout.z_split = Split::of(n[2], layout.z_split.parts);
  layout.y_split = Split::of(n[1], layout.y_split.parts);
  layout.z = layout.z_split.range(layout.among_p());
  layout.y = layout.y_split.range(layout.among_q());
  layout.chunk_planes =
      on_gpu ? std::max(std::min(layout.chunk_planes / 8, layout.z_split.largest()), 1) : 1;
  while (layout.batch_planes % layout.chunk_planes != 0) --layout.chunk_planes;
  return layout;
}

template <class Real>
RealSpace<Real>::RealSpace(Workspace<Real>& workspace, Vec3<double> k_unit, Vec3<int> n)
    : workspace_(workspace),
      k_unit_(k_unit),
      layout_(diagnostic_layout(workspace.layout, n, !workspace.backend.is_host())) {
  constexpr Precision precision = precision_of<Real>;
  Backend& backend = workspace.backend;
  const auto half = workspace.slot_bytes(1, 1);
  inverse_z_ = backend.inverse_pass(workspace.z_shape(layout_), z_load({workspace.slots()[1]}),
                                    {half, workspace.slot_bytes(0, 1)});
  if (layout_.z.count > 0) {
    inverse_y_ = backend.inverse_pass(workspace.y_shape(layout_, 1), y_load(1, {}, 0),
                                      {workspace.y_map_bytes(1), workspace.chunk_in.bytes()});
  }
  if (layout_.z.count > 0 && layout_.y.count > 0) {
    const XMap<Real> load = workspace.x_map(layout_, Chunk::inputs, 1);
    const Buffer<Real> points(backend, field_stride());
    inverse_x_ = backend.real_pass({precision, n[0], layout_.chunk_rows(), 1, Load(load)},
                                   {workspace.x_map_bytes(Chunk::inputs), points.bytes()});
  }
  workspace.clear();
}

/// It is rounded up, because cuFFT needs each field to be aligned.
template <class Real>
Index RealSpace<Real>::field_stride() const {
  constexpr Index unit = 32;
  return ceil_div(Index{layout_.chunk_rows()} * layout_.n[0], unit) * unit;
}

template <class Real>
Multiplier<Real> RealSpace<Real>::multiplier(std::optional<int> axis) const {
  if (!axis) return {1, {}};
  Vec3<Real> slopes{};
  slopes[*axis] = static_cast<Real>(k_unit_[*axis]);
  if (*axis == 2) slopes[0] = static_cast<Real>(-workspace_.modes.map().strain * k_unit_[0]);
  return {0, slopes};
}

/// A CPU's plans take any load, and are much faster with one that only copies.
template <class Real>
bool RealSpace<Real>::copies_plainly(std::optional<int> axis) const {
  return !axis && workspace_.backend.is_host() && layout_.n == workspace_.layout.n;
}

template <class Real>
Load RealSpace<Real>::z_load(const Source& source) const {
  ModeMap modes = workspace_.modes.map();
  modes.layout = layout_;
  if (copies_plainly(source.axis)) return load_field(modes, source.field, GridShift<Real>{});
  return Load(ZDerivative<Real>{{modes, source.field, 1}, multiplier(source.axis)});
}

template <class Real>
Load RealSpace<Real>::y_load(int slot, std::optional<int> axis, int chunk) const {
  YMap<Real> map = workspace_.y_map(layout_, chunk);
  map.own = map.own.from(slot - 1);
  map.batch = map.batch.from(slot - 1);
  return copies_plainly(axis) ? Load(map) : Load(YDerivative<Real>{map, multiplier(axis)});
}

template <class Real>
void RealSpace<Real>::to_points(int slot, std::optional<int> axis, int chunk, Real* points) {
  inverse_y_->run(y_load(slot, axis, chunk), workspace_.chunk_in.data());
  workspace_.transpose.wait(workspace_.start_among_q(Chunk::inputs, yx_plan_));
  if (inverse_x_) inverse_x_->run(points);
}

template <class Real>
void RealSpace<Real>::sweep(const std::vector<Source>& sources, Range planes, const Visit& visit) {
  std::vector<NumberedSource> numbered;
  for (int place = 0; const Source& source : sources) {
    const auto first = std::ranges::find(sources, source.field, &Source::field);
    numbered.push_back({static_cast<int>(first - sources.begin()), source.axis, place++});
  }
  const Buffer<Real> points(workspace_.backend, most_real_fields * field_stride());
  sweep(numbered, [&](int number) { return sources[number].field; }, points.data(), planes, visit);
}

template <class Real>
void RealSpace<Real>::sweep(const std::vector<NumberedSource>& sources, const ModesOf& modes_of,
                            Real* points, Range planes, const Visit& visit) {
  // Transform along z first. Sources that differ only by an x or y derivative share a slot.
  std::vector<std::pair<int, std::optional<int>>> z_sources;
  std::vector<int> slots;
  for (const NumberedSource& source : sources) {
    const std::pair z_source{source.number, source.axis == 2 ? source.axis : std::nullopt};
    const auto found = std::ranges::find(z_sources, z_source);
    slots.push_back(static_cast<int>(found - z_sources.begin()) + 1);
    if (found != z_sources.end()) continue;
    z_sources.push_back(z_source);
    inverse_z_->run(z_load({modes_of(source.number), z_source.second}),
                    workspace_.slots()[slots.back()]);
    slider_.to_laboratory(workspace_.slots()[slots.back()]);
  }

  const Arrays<Real> fields{points, field_stride()};
  PipelinedTranspose<Real> zy_transpose(workspace_, layout_, static_cast<int>(z_sources.size()), 0);
  for (int chunk = 0; chunk < layout_.chunks(); ++chunk) {
    zy_transpose.enter(chunk);
    if (const Range z = layout_.planes(chunk); overlap(z, planes).count > 0) {
      for (int i = 0; i < std::ssize(sources); ++i) {
        to_points(slots[i], sources[i].axis == 2 ? std::nullopt : sources[i].axis, chunk,
                  fields[sources[i].place]);
      }
      if (inverse_x_) visit({layout_, fields, z});
    }
    zy_transpose.leave(chunk);
  }
}

template class RealSpace<float>;
template class RealSpace<double>;

}  // namespace whorl
