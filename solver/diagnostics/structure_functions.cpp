// Computes the structure functions: the moments of the increments f(x + r) - f(x), with r along x.
#include <array>

#include "core/format.hpp"
#include "solver/diagnostics/real_field_groups.hpp"
#include "solver/diagnostics/tables.hpp"

namespace whorl {
namespace {

/// Returns the separations in grid cells: 1 to 8, and then four for each doubling (10, 12, 14, 16,
/// 20, ...), up to half the box.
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

std::string stem_of(const FieldDescription& field, int component) {
  constexpr std::array directions{"longitudinal", "transverse_y", "transverse_z"};
  if (field.is_complex()) return field.components[component] + "_increment";
  return field.prefix + (field.is_vector() ? directions.at(component) : "increment");
}

}  // namespace

template <class Real>
Columns structure_functions(DiagnosticsContext<Real>& context) {
  const Grid& grid = context.grid;
  const std::vector<int> cells = separations_along(grid.n[0]);
  const auto count = static_cast<int>(cells.size());
  Buffer<int> separations(context.backend, count);
  separations.upload(cells);

  Columns table;
  std::vector<double> distances(cells.begin(), cells.end());
  for (double& distance : distances) distance = distance * grid.length[0] / grid.n[0];
  table.add("r", distances);

  for (const FieldDescription& field : context.equations.fields) {
    for (int component = 0; component < field.size(); ++component) {
      BoxReduction sums = context.row_reduction(count, count);
      const RealFieldGroup<Real> group{{}, {{context.state[field.first_component + component]}}};
      group.sweep(context.real_space(), [&](const RealChunk<Real>& chunk) {
        sums.add(
            BinnedKernel(Increments<Real>{context.along_rows(chunk, 0, 0), separations.data()}));
      });

      Totals totals = sums.totals(context.ranks);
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

template Columns structure_functions(DiagnosticsContext<float>&);
template Columns structure_functions(DiagnosticsContext<double>&);

}  // namespace whorl
