#include "solver/observe/real_space.hpp"

#include <algorithm>

namespace whorl {
namespace {

/// From one real field of a chunk to the next. cuFFT wants each to be aligned.
Index field_stride(const Layout& layout) {
  constexpr Index unit = 32;
  return ceil_div(Index{layout.chunk_rows()} * layout.n[0], unit) * unit;
}

}  // namespace

Layout viewing_layout(Layout layout, Vec3<int> n) {
  const int among_p = layout.z_split.owner(layout.z.first);
  const int among_q = layout.y_split.owner(layout.y.first);
  layout.n = n;
  layout.z_split = Split::of(n[2], layout.z_split.parts);
  layout.y_split = Split::of(n[1], layout.y_split.parts);
  layout.z = layout.z_split.range(among_p);
  layout.y = layout.y_split.range(among_q);
  layout.chunk_planes = std::max(std::min(layout.chunk_planes / 8, layout.z.count), 1);
  return layout;
}

template <class Real>
RealSpace<Real>::RealSpace(Workspace<Real>& workspace, Vec3<double> k_unit, Vec3<int> n)
    : workspace_(workspace), k_unit_(k_unit), layout_(viewing_layout(workspace.layout, n)) {
  constexpr Precision precision = precision_of<Real>;
  Backend& backend = workspace.backend;
  const auto half = workspace.slot_bytes(1, 1);
  outer_ =
      backend.inverse_pass({precision, n[2], layout_.pitch, 1, layout_.my.size(),
                            std::min(layout_.cut[2], n[2] / 2), layout_.used_columns()},
                           outer_load({workspace.slots()[1]}), {half, workspace.slot_bytes(0, 1)});
  if (layout_.z.count > 0) {
    middle_ = backend.inverse_pass({precision, n[1], layout_.pitch, 1, layout_.chunk_planes,
                                    std::min(layout_.cut[1], n[1] / 2), layout_.used_columns()},
                                   middle_load(1, {}, 0), {half, workspace.chunk_in.bytes()});
  }
  if (layout_.z.count > 0 && layout_.y.count > 0) {
    const auto& rows = layout_.y_split.parts > 1 ? workspace.chunk_out : workspace.chunk_in;
    const InnerMap<Real> load{layout_, {rows.data(), Index{layout_.chunk_rows()} * layout_.pitch}};
    const Buffer<Real> points(backend, field_stride(layout_));
    inner_ = backend.real_pass({precision, n[0], layout_.chunk_rows(), 1, Load(load)},
                               {rows.bytes(), points.bytes()});
  }
  workspace.clear();
}

template <class Real>
Multiplier<Real> RealSpace<Real>::multiplier(std::optional<int> axis) const {
  if (!axis) return {1, {}};
  Vec3<Real> slopes{};
  slopes[*axis] = static_cast<Real>(k_unit_[*axis]);
  return {0, slopes};
}

template <class Real>
Load RealSpace<Real>::outer_load(const Source& source) const {
  return Load(OuterView<Real>{{layout_, source.field, 1}, multiplier(source.axis)});
}

template <class Real>
Load RealSpace<Real>::middle_load(int slot, std::optional<int> axis, int first_plane) const {
  return Load(
      MiddleView<Real>{{layout_, workspace_.slots().from(slot), first_plane}, multiplier(axis)});
}

template <class Real>
void RealSpace<Real>::outer_pass(const Source& source, int slot) {
  const Fields<Real> slots = workspace_.slots();
  const bool splits_z = layout_.z_split.parts > 1;
  outer_->run(outer_load(source), slots[splits_z ? 0 : slot]);
  if (splits_z) workspace_.among_p.inward(outer_routes_, slots[0], slots[slot]);
}

template <class Real>
void RealSpace<Real>::to_points(int slot, std::optional<int> axis, int first_plane, Real* points) {
  middle_->run(middle_load(slot, axis, first_plane), workspace_.chunk_in.data());
  if (layout_.y_split.parts > 1) {
    workspace_.among_q.inward(middle_routes_, workspace_.chunk_in.data(),
                              workspace_.chunk_out.data());
  }
  if (inner_) inner_->run(points);
}

template <class Real>
void RealSpace<Real>::sweep(const std::vector<Source>& sources, Range planes, const Visit& visit) {
  std::vector<Source> halves;
  std::vector<int> slots;
  for (const Source& source : sources) {
    const Source half{source.field, source.axis == 2 ? source.axis : std::nullopt};
    const auto found = std::ranges::find_if(halves, [&](const Source& other) {
      return other.field == half.field && other.axis == half.axis;
    });
    slots.push_back(static_cast<int>(found - halves.begin()) + 1);
    if (found != halves.end()) continue;
    halves.push_back(half);
    outer_pass(half, slots.back());
  }

  const Buffer<Real> points(workspace_.backend, most_real_fields * field_stride(layout_));
  const Arrays<Real> fields{points.data(), field_stride(layout_)};
  for (int plane = 0; plane < layout_.z.count; plane += layout_.chunk_planes) {
    const Range z = overlap({layout_.z.first + plane, layout_.chunk_planes}, layout_.z);
    if (overlap(z, planes).count == 0) continue;
    for (int i = 0; i < std::ssize(sources); ++i) {
      to_points(slots[i], sources[i].axis == 2 ? std::nullopt : sources[i].axis, plane, fields[i]);
    }
    if (inner_) visit({layout_, fields, z});
  }
}

template class RealSpace<float>;
template class RealSpace<double>;

}  // namespace whorl
