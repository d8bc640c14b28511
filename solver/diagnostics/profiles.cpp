// Computes the vertical profiles: each component's mean, variance and vertical flux on every plane
// of constant z.
#include "solver/diagnostics/real_field_groups.hpp"
#include "solver/diagnostics/tables.hpp"

namespace whorl {
namespace {

/// Returns <f'>, <f'^2> and <f' uz'> on each z plane, for one component f. A prime is the departure
/// from the plane's value in `centres`, which is laid out as [component][z].
template <class Real>
Totals plane_means(DiagnosticsContext<Real>& context, int component, const double* centres) {
  const Vec3<int> n = context.grid.n;
  const bool has_velocity = context.equations.has_velocity();
  const int uz = has_velocity ? context.equations.velocity().first_component + 2 : component;
  const Arrays<const double> of{centres, n[2]};
  BoxReduction sums = context.row_reduction(n[2]);
  const RealFieldGroup<Real> group{{}, {{context.state[component]}, {context.state[uz]}}};
  group.sweep(context.real_space(), [&](const RealChunk<Real>& chunk) {
    sums.add(BinnedKernel(PlaneSums<Real>{context.along_rows(chunk, 0, 0), of[component], of[uz]}));
  });
  Totals totals = sums.totals(context.ranks);
  for (std::vector<double>& column : totals) {
    for (double& sum : column) sum /= 1.0 * n[0] * n[1];
  }
  return totals;
}

}  // namespace

template <class Real>
Columns profiles(DiagnosticsContext<Real>& context) {
  const std::vector<std::string>& names = context.equations.components;
  const int planes = context.grid.n[2];
  Buffer<double> centres(context.backend, std::ssize(names) * planes);
  // Find the means first. Computed as <f^2> - <f>^2, a small variance would be lost to round-off.
  Totals means;
  for (int i = 0; i < std::ssize(names); ++i) {
    means.push_back(plane_means(context, i, centres.data()).front());
    centres.upload(means.back(), Index{i} * planes);
  }

  Columns table;
  table.add("z", multiples(planes, context.grid.length[2] / planes));
  for (int i = 0; i < std::ssize(names); ++i) {
    const Totals moments = plane_means(context, i, centres.data());
    table.add(names[i], means[i]);
    table.add(names[i] + "_variance", moments[1]);
    if (context.equations.has_velocity()) table.add(names[i] + "_flux", moments[2]);
  }
  return table;
}

template Columns profiles(DiagnosticsContext<float>&);
template Columns profiles(DiagnosticsContext<double>&);

}  // namespace whorl
