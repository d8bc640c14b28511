#include <array>

#include "core/format.hpp"
#include "solver/diagnostics/real_field_groups.hpp"
#include "solver/diagnostics/tables.hpp"

namespace whorl {
namespace {

/// 1 to 8, and then four to an octave, up to half the box.
std::vector<int> separations_along(int length) {
  const int most = std::max(length / 2, 1);
  std::vector<int> separations;
  for (int cells = 1, step = 1; cells < most; cells += step) {
    separations.push_back(cells);
    if (cells == 8 * step) step *= 2;
  }
  separations.push_back(most);
  return separations;
}

std::string stem_of(const FieldOutline& field, int component) {
  constexpr std::array directions{"longitudinal", "transverse_y", "transverse_z"};
  return field.prefix + (field.is_vector() ? directions.at(component) : "increment");
}

}  // namespace

template <class Real>
Columns structure_functions(Scene<Real>& scene) {
  const Grid& grid = scene.grid;
  const std::vector<int> cells = separations_along(grid.n[0]);
  const auto count = static_cast<int>(cells.size());
  Buffer<int> separations(scene.backend, count);
  separations.upload(cells);

  Columns table;
  std::vector<double> distances(cells.begin(), cells.end());
  for (double& distance : distances) distance = distance * grid.length[0] / grid.n[0];
  table.add("r", distances);

  for (const FieldOutline& field : scene.equations.fields) {
    for (int component = 0; component < field.size(); ++component) {
      BoxTally sums = scene.row_tally(count, count);
      const View<Real> view{{}, {{scene.state[field.first_component + component]}}};
      view.sweep(scene.real_space(), [&](const RealChunk<Real>& chunk) {
        sums.add(TallyBody(Increments<Real>{scene.along_rows(chunk, 0, 0), separations.data()}));
      });

      Totals totals = sums.totals(scene.ranks);
      for (int i = 0; i < 2 * n_orders; ++i) {
        for (double& sum : totals[i]) sum /= static_cast<double>(grid.points());
        table.add(fmt::format("{}_{}{}", stem_of(field, component), i < n_orders ? "" : "abs_",
                              lowest_order + i % n_orders),
                  totals[i]);
      }
    }
  }
  return table;
}

template Columns structure_functions(Scene<float>&);
template Columns structure_functions(Scene<double>&);

}  // namespace whorl
