#include "solver/observe/tables.hpp"
#include "solver/observe/views.hpp"

namespace whorl {
namespace {

/// The means over each plane of a component, its square, and its product with uz.
template <class Real>
Totals plane_means(Scene<Real>& scene, int component) {
  const Vec3<int> n = scene.grid.n;
  BoxTally sums = scene.row_tally(n[2]);
  const View<Real> view{{}, {{scene.state[component]}, {scene.state[2]}}};
  view.sweep(scene.real_space(), [&](const RealChunk<Real>& chunk) {
    sums.add(TallyBody(PlaneSums<Real>{scene.along_rows(chunk, 0, 0)}));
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
  std::vector<Totals> means;
  for (int i = 0; i < std::ssize(names); ++i) means.push_back(plane_means(scene, i));
  const std::vector<double> mean_uz = means[2][0];

  Columns table;
  table.add("z", multiples(mean_uz.size(), scene.grid.length[2] / scene.grid.n[2]));
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::vector<double>& mean = means[i][0];
    std::vector<double>& variance = means[i][1];
    std::vector<double>& flux = means[i][2];
    for (std::size_t z = 0; z < mean.size(); ++z) {
      variance[z] = std::max(variance[z] - mean[z] * mean[z], 0.0);
      flux[z] -= mean[z] * mean_uz[z];
    }
    table.add(names[i], mean);
    table.add(names[i] + "_variance", variance);
    table.add(names[i] + "_flux", flux);
  }
  return table;
}

template Columns profiles(Scene<float>&);
template Columns profiles(Scene<double>&);

}  // namespace whorl
