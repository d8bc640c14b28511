// Computes the energy that advection moves from each shell of wavenumbers to each other one,
//
//   T(from, to) = -<f_to . (u . grad) f_from>,
//
// where f_s is the part of the field f in shell s. It advects one component of one shell at a time,
// which takes no more memory than a step.
#include "physics/advection.hpp"
#include "solver/diagnostics/tables.hpp"
#include "solver/kernels/diagnostic_kernels.hpp"
#include "solver/kernels/equation_kernels.hpp"

namespace whorl {
namespace {

/// `inputs` are the components that `Advected` takes, of which the fourth is scratch.
template <class Advected, class Real>
std::vector<double> transfers(DiagnosticsContext<Real>& context, const FieldDescription& field,
                              ShellEdges edges, const std::vector<int>& inputs) {
  const ModeMap modes = context.modes.map();
  std::vector<double> all;
  for (int from = 0; from < edges.shells; ++from) {
    BoxReduction gains(context.backend, context.modes.extent(), edges.shells);
    for (int i = 0; i < field.size(); ++i) {
      const Fields<Real> component = context.components_of(field).from(i);
      context.mode_loops().run(LoopKernel(
          KeepShell<Real>{modes, edges, from, component, context.state.from(inputs[3])}));
      const Fields<Real> products =
          context.products_of_components(PointKernel(PlainProducts<Advected, Real>{}), inputs);
      gains.add(BinnedKernel(GainByShell<Advected, Real>{modes, edges, component, products}));
    }
    std::ranges::copy(gains.totals(context.ranks).front(), std::back_inserter(all));
  }
  return all;
}

}  // namespace

template <class Real>
Columns shell_transfer(DiagnosticsContext<Real>& context, const Diagnostic& diagnostic) {
  Buffer<double> on_device(context.backend, std::ssize(diagnostic.edges));
  on_device.upload(diagnostic.edges);
  const ShellEdges edges{on_device.data(), static_cast<int>(diagnostic.edges.size()) - 1};

  Columns table{{"from", "to"}, {{}, {}}};
  for (int from = 0; from < edges.shells; ++from) {
    for (int to = 0; to < edges.shells; ++to) {
      table.values[0].push_back(from);
      table.values[1].push_back(to);
    }
  }

  const FieldDescription& field = context.equations.fields[diagnostic.field];
  const FieldDescription& velocity = context.equations.velocity();
  const int u = velocity.first_component;
  const ScratchComponents scratch = context.scratch.borrow(velocity.is_solenoidal ? 1 : 2);
  std::vector inputs{u, u + 1, u + 2, scratch.first()};
  if (velocity.is_solenoidal) {
    table.add("transfer", transfers<AdvectedScalar>(context, field, edges, inputs));
    return table;
  }
  inputs.push_back(scratch.first() + 1);
  context.mode_loops().run(LoopKernel(TakeDivergence<Real>{context.modes.map(), context.velocity(),
                                                           context.state.from(inputs.back())}));
  table.add("transfer", transfers<ScalarInCompressibleFlow>(context, field, edges, inputs));
  return table;
}

template Columns shell_transfer(DiagnosticsContext<float>&, const Diagnostic&);
template Columns shell_transfer(DiagnosticsContext<double>&, const Diagnostic&);

}  // namespace whorl
