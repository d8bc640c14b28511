#include "app/fields/formula_sampler.hpp"

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "solver/host/parallel.hpp"

namespace whorl {

FormulaSampler::FormulaSampler(const formula::Graph& graph, formula::Node node, const Grid& grid)
    : graph_(&graph), node_(node), grid_(grid), by_worker_(host::thread_count()) {}

std::string FormulaSampler::sample(Range z, Range y, std::span<double> values) {
  const Index rows = Index{z.count} * y.count;
  const Index length = std::ssize(values) / rows;
  std::vector<std::string> places(by_worker_.size());
  const auto fill_rows = [&](int worker, Index first, Index end) {
    std::optional<FieldFormula>& made = by_worker_.at(worker);
    FieldFormula& formula = made ? *made : made.emplace(*graph_, node_, grid_);
    for (Index i = first; i < end; ++i) {
      const int j = y.first + static_cast<int>(i % y.count);
      const int k = z.first + static_cast<int>(i / y.count);
      const std::span<double> row = values.subspan(i * length, length);
      formula.fill_row(j, k, row);
      const auto bad = std::ranges::find_if(row, [](double f) { return !std::isfinite(f); });
      if (bad == row.end()) continue;
      places[worker] = fmt::format("x = {:g}, y = {:g}, z = {:g}",
                                   formula.position(0, static_cast<int>(bad - row.begin())),
                                   formula.position(1, j), formula.position(2, k));
      return;
    }
  };
  host::share_out(rows, fill_rows, length);
  const auto first = std::ranges::find_if_not(places, &std::string::empty);
  return first == places.end() ? "" : *first;
}

}  // namespace whorl
