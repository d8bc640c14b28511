#include "solver/diagnostics/real_field_groups.hpp"

#include <algorithm>

#include "core/format.hpp"

namespace whorl {
namespace {

constexpr std::string_view axis_letters = "xyz";

/// The curl that each of some evolved fields has a name for.
const std::map<std::string, std::string> curls{{"u", "vorticity"}, {"b", "current"}};

/// A vector is followed by its magnitude.
template <class Real>
RealFieldGroup<Real> components_of(const VisibleField& field, Fields<Real> components) {
  RealFieldGroup<Real> group{field.components, {}};
  for (int i = 0; i < std::ssize(field.components); ++i) group.sources.push_back({components[i]});
  if (field.components.size() == 3) {
    group.quantities.push_back(field.name + "_magnitude");
    group.derive = [](const RealChunk<Real>& chunk) {
      return LoopKernel(AddMagnitude<Real>{chunk});
    };
  }
  return group;
}

template <class Real>
RealFieldGroup<Real> velocity_gradients(const DiagnosticsContext<Real>& context) {
  RealFieldGroup<Real> group;
  for (int component = 0; component < 3; ++component) {
    for (int axis = 0; axis < 3; ++axis) {
      group.quantities.push_back(
          fmt::format("du{}_d{}", axis_letters[component], axis_letters[axis]));
      group.sources.push_back({context.state[component], axis});
    }
  }
  group.sources.pop_back();  // there is no divergence
  group.quantities.insert(group.quantities.end(), {"dissipation", "q"});
  group.derive = [viscosity = context.equations.damping.viscosity](const RealChunk<Real>& chunk) {
    return LoopKernel(CompleteGradient<Real>{chunk, viscosity});
  };
  return group;
}

template <class Real>
void find_pressure(DiagnosticsContext<Real>& context) {
  const Fields<Real> stress = context.products_of(context.model.isotropic_stress, 3);
  context.backend.copy(stress.data, context.spare.data,
                       context.spare.stride * sizeof(Complex<Real>));
  context.mode_loops().run(
      context.model.pressure(context.state, context.products(), context.spare));
}

}  // namespace

std::vector<VisibleField> visible_fields(const EquationDescription& equations) {
  std::vector<VisibleField> fields;
  for (const FieldDescription& field : equations.fields) {
    fields.push_back({field.name, field.components});
  }
  for (const FieldDescription& field : equations.fields) {
    if (!curls.contains(field.name)) continue;
    const std::string& name = curls.at(field.name);
    fields.push_back({name, {name + "_x", name + "_y", name + "_z"}});
  }
  for (const char* name : {"pressure", "q", "dissipation"}) fields.push_back({name, {name}});
  return fields;
}

template <class Real>
RealFieldGroup<Real> real_fields_of(DiagnosticsContext<Real>& context, const VisibleField& field) {
  for (const FieldDescription& evolved : context.equations.fields) {
    const Fields<Real> components = context.state.from(evolved.first_component);
    if (evolved.name == field.name) return components_of(field, components);
    if (curls.contains(evolved.name) && curls.at(evolved.name) == field.name) {
      context.mode_loops().run(
          LoopKernel(TakeCurl<Real>{context.modes.map(), components, context.spare}));
      return components_of(field, context.spare);
    }
  }
  if (field.name != "pressure") return velocity_gradients(context);
  find_pressure(context);
  return components_of(field, context.spare);
}

template RealFieldGroup<float> real_fields_of(DiagnosticsContext<float>&, const VisibleField&);
template RealFieldGroup<double> real_fields_of(DiagnosticsContext<double>&, const VisibleField&);

}  // namespace whorl
