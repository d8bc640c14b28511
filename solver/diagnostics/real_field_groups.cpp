// Builds the groups of real-space quantities: a field's components, a curl, the velocity gradients
// and the pressure.
#include "solver/diagnostics/real_field_groups.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "solver/kernels/force_kernels.hpp"

namespace whorl {
namespace {

constexpr std::string_view axis_letters = "xyz";

/// Returns the group of a field's components, followed by its magnitude if it is a vector.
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

/// Returns the group of the nine du_i/dx_j, the dissipation and the Q criterion.
template <class Real>
RealFieldGroup<Real> velocity_gradients(const DiagnosticsContext<Real>& context) {
  RealFieldGroup<Real> group;
  for (int component = 0; component < 3; ++component) {
    for (int axis = 0; axis < 3; ++axis) {
      group.quantities.push_back(
          fmt::format("du{}_d{}", axis_letters[component], axis_letters[axis]));
      group.sources.push_back({context.velocity()[component], axis});
    }
  }
  const bool is_solenoidal = context.equations.velocity().is_solenoidal;
  if (is_solenoidal) group.sources.pop_back();  // duz/dz follows from div u = 0
  group.quantities.insert(group.quantities.end(), {"dissipation", "q"});
  group.derive = [is_solenoidal,
                  viscosity = context.equations.damping.viscosity](const RealChunk<Real>& chunk) {
    return LoopKernel(CompleteGradient<Real>{chunk, viscosity, is_solenoidal});
  };
  return group;
}

template <class Real>
RealFieldGroup<Real> curl_of(DiagnosticsContext<Real>& context, const FieldDescription& evolved,
                             const VisibleField& curl) {
  ScratchComponents scratch = context.scratch.borrow(3);
  const Fields<Real> result = context.components_of(scratch);
  context.mode_loops().run(
      LoopKernel(TakeCurl<Real>{context.modes.map(), context.components_of(evolved), result}));
  RealFieldGroup<Real> group = components_of(curl, result);
  group.scratch.emplace(std::move(scratch));
  return group;
}

/// The equations' products omit an isotropic part of the stress, so that part needs an extra trip
/// through real space.
template <class Real>
void find_built_in_pressure(DiagnosticsContext<Real>& context, Fields<Real> result) {
  const auto& kernels = context.model.built_in.value();
  const Fields<Real> stress =
      context.products_of(kernels.isotropic_stress, context.equations.fields);
  context.backend.zero(result.data, result.stride * sizeof(Complex<Real>));
  context.mode_loops().run(
      LoopKernel(AddTable<Real>{context.modes.map(), {stress, 1}, {result, 1}, 1}));
  context.mode_loops().run(kernels.pressure(context.state, context.products(), result));
}

template <class Real>
RealFieldGroup<Real> pressure_of(DiagnosticsContext<Real>& context, const VisibleField& pressure) {
  ScratchComponents scratch = context.scratch.borrow(1);
  const Fields<Real> result = context.components_of(scratch);
  if (context.model.find_pressure) {
    const ScratchComponents spare =
        context.scratch.borrow(context.shifts != nullptr ? context.equations.n_products : 0);
    context.model.find_pressure(context.state, context.time, context.components_of(spare), result);
  } else {
    find_built_in_pressure(context, result);
  }
  RealFieldGroup<Real> group = components_of(pressure, result);
  group.scratch.emplace(std::move(scratch));
  return group;
}

}  // namespace

std::vector<VisibleField> visible_fields(const EquationDescription& equations) {
  std::vector<VisibleField> fields;
  for (const FieldDescription& field : equations.fields) {
    fields.push_back({field.name, field.components});
  }
  for (const FieldDescription& field : equations.fields) {
    const std::string& name = field.curl_name;
    if (!name.empty()) fields.push_back({name, {name + "_x", name + "_y", name + "_z"}});
  }
  const auto add_if = [&](bool exists, const char* name) {
    if (exists) fields.push_back({name, {name}});
  };
  add_if(equations.has_pressure, "pressure");
  add_if(equations.has_velocity(), "q");
  add_if(equations.has_dissipation(), "dissipation");
  return fields;
}

template <class Real>
RealFieldGroup<Real> real_fields_of(DiagnosticsContext<Real>& context, const VisibleField& field) {
  for (const FieldDescription& evolved : context.equations.fields) {
    if (evolved.name == field.name) return components_of(field, context.components_of(evolved));
    if (evolved.curl_name == field.name) return curl_of(context, evolved, field);
  }
  return field.name == "pressure" ? pressure_of(context, field) : velocity_gradients(context);
}

template RealFieldGroup<float> real_fields_of(DiagnosticsContext<float>&, const VisibleField&);
template RealFieldGroup<double> real_fields_of(DiagnosticsContext<double>&, const VisibleField&);

}  // namespace whorl
