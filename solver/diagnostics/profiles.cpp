#include "solver/diagnostics/real_field_groups.hpp"
#include "solver/diagnostics/tables.hpp"

namespace whorl {
namespace {

/// Over each plane, the means of a component's departure from its `centres`, of the square of that,
/// and of its product with that of uz. The centres are [component][z].
template <class Real>
Totals plane_means(Scene<Real>& scene, int component, const double* centres) {
  const Vec3<int> n = scene.grid.n;
  const Arrays<const double> of{centres, n[2]};
  BoxTally sums = scene.row_tally(n[2]);
  const View<Real> view{{}, {{scene.state[component]}, {scene.state[2]}}};
  view.sweep(scene.real_space(), [&](const RealChunk<Real>& chunk) {
    sums.add(TallyBody(PlaneSums<Real>{scene.along_rows(chunk, 0, 0), of[component], of[2]}));
  });
  Totals totals = sums.totals(scene.ranks);
  for (std::vector<double>& column : totals) {
    for (double& sum : column) sum /= 1.0 * n[0] * n[1];
  }
  return totals;
}

}  // namespace

template <class Real>
Columns profiles(Scene<Real>& scene) {
  const std::vector<std::string>& names = scene.equations.components;
  const int planes = scene.grid.n[2];
  Buffer<double> centres(scene.backend, std::ssize(names) * planes);
  // The means come first, or a weak fluctuation would drown in their squares.
  Totals means;
  for (int i = 0; i < std::ssize(names); ++i) {
    means.push_back(plane_means(scene, i, centres.data()).front());
    centres.upload(means.back(), Index{i} * planes);
  }

  Columns table;
  table.add("z", multiples(planes, scene.grid.length[2] / planes));
  for (int i = 0; i < std::ssize(names); ++i) {
    const Totals moments = plane_means(scene, i, centres.data());
    table.add(names[i], means[i]);
    table.add(names[i] + "_variance", moments[1]);
    table.add(names[i] + "_flux", moments[2]);
  }
  return table;
}

template Columns profiles(Scene<float>&);
template Columns profiles(Scene<double>&);

}  // namespace whorl
