#include "solver/diagnostics/real_field_groups.hpp"

#include <algorithm>

#include "core/format.hpp"

namespace whorl {
namespace {

constexpr std::string_view axes = "xyz";

/// The curl that each of some evolved fields has a name for.
const std::map<std::string, std::string> curls{{"u", "vorticity"}, {"b", "current"}};

/// A vector is followed by its magnitude.
template <class Real>
View<Real> plain_view(const VisibleField& field, Fields<Real> components) {
  View<Real> view{field.components, {}};
  for (int i = 0; i < std::ssize(field.components); ++i) view.sources.push_back({components[i]});
  if (field.components.size() == 3) {
    view.quantities.push_back(field.name + "_magnitude");
    view.derive = [](const RealChunk<Real>& chunk) { return LoopBody(AddMagnitude<Real>{chunk}); };
  }
  return view;
}

template <class Real>
View<Real> gradient_view(const Scene<Real>& scene) {
  View<Real> view;
  for (int component = 0; component < 3; ++component) {
    for (int axis = 0; axis < 3; ++axis) {
      view.quantities.push_back(fmt::format("du{}_d{}", axes[component], axes[axis]));
      view.sources.push_back({scene.state[component], axis});
    }
  }
  view.sources.pop_back();  // there is no divergence
  view.quantities.insert(view.quantities.end(), {"dissipation", "q"});
  view.derive = [viscosity = scene.equations.damping.viscosity](const RealChunk<Real>& chunk) {
    return LoopBody(CompleteGradient<Real>{chunk, viscosity});
  };
  return view;
}

template <class Real>
void find_pressure(Scene<Real>& scene) {
  const Fields<Real> stress = scene.products_of(scene.model.isotropic_stress, 3);
  scene.backend.copy(stress.data, scene.spare.data, scene.spare.stride * sizeof(Complex<Real>));
  scene.mode_loops().run(scene.model.pressure(scene.state, scene.products(), scene.spare));
}

}  // namespace

std::vector<VisibleField> visible_fields(const Outline& equations) {
  std::vector<VisibleField> fields;
  for (const FieldOutline& field : equations.fields) {
    fields.push_back({field.name, field.components});
  }
  for (const FieldOutline& field : equations.fields) {
    if (!curls.contains(field.name)) continue;
    const std::string& name = curls.at(field.name);
    fields.push_back({name, {name + "_x", name + "_y", name + "_z"}});
  }
  for (const char* name : {"pressure", "q", "dissipation"}) fields.push_back({name, {name}});
  return fields;
}

template <class Real>
View<Real> view_of(Scene<Real>& scene, const VisibleField& field) {
  for (const FieldOutline& evolved : scene.equations.fields) {
    const Fields<Real> components = scene.state.from(evolved.first_component);
    if (evolved.name == field.name) return plain_view(field, components);
    if (curls.contains(evolved.name) && curls.at(evolved.name) == field.name) {
      scene.mode_loops().run(LoopBody(TakeCurl<Real>{scene.modes.map(), components, scene.spare}));
      return plain_view(field, scene.spare);
    }
  }
  if (field.name != "pressure") return gradient_view(scene);
  find_pressure(scene);
  return plain_view(field, scene.spare);
}

template View<float> view_of(Scene<float>&, const VisibleField&);
template View<double> view_of(Scene<double>&, const VisibleField&);

}  // namespace whorl
