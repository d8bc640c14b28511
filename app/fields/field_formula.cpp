#include "app/fields/field_formula.hpp"

#include <algorithm>

namespace whorl {
namespace {

/// The program's arguments are the parts that are the same in every row, or all along a row.
formula::Program program_for_points(const formula::Graph& graph, formula::Node node) {
  return formula::compile(graph, {&node, 1}, [&](formula::Node part) {
    return !graph.depends(part, formula::on_x) ||
           !graph.depends(part, formula::on_y | formula::on_z);
  });
}

}  // namespace

FieldFormula::FieldFormula(const formula::Graph& graph, formula::Node node, const Grid& grid)
    : graph_(&graph),
      grid_(grid),
      at_points_(program_for_points(graph, node), width),
      for_row_(formula::compile(graph, parts(false)), 1) {
  tabulate_along_x();
}

std::vector<formula::Node> FieldFormula::parts(bool along_x) const {
  std::vector<formula::Node> chosen = at_points_.arguments();
  std::erase_if(
      chosen, [&](formula::Node part) { return graph_->depends(part, formula::on_x) != along_x; });
  return chosen;
}

void FieldFormula::tabulate_along_x() {
  const std::vector<formula::Node> along_x = parts(true);
  formula::Interpreter interpreter(formula::compile(*graph_, along_x), width);
  tables_.resize(along_x.size());
  for (int first = 0; first < grid_.n[0] && !along_x.empty(); first += width) {
    const int count = std::min(width, grid_.n[0] - first);
    for (int i = 0; i < count; ++i) interpreter.argument(0)[i] = position(0, first + i);
    interpreter.run(count);
    for (std::size_t i = 0; i < tables_.size(); ++i) {
      std::ranges::copy(interpreter.result(i).first(count), std::back_inserter(tables_[i]));
    }
  }
}

void FieldFormula::fill_row(int y, int z, std::span<double> values) {
  for (std::size_t i = 0; const formula::Node coordinate : for_row_.arguments()) {
    const bool is_y = graph_->depends(coordinate, formula::on_y);
    for_row_.argument(i++)[0] = is_y ? position(1, y) : position(2, z);
  }
  for_row_.run(1);

  const auto length = static_cast<int>(values.size());
  for (int first = 0; first < length; first += width) {
    const int count = std::min(width, length - first);
    auto table = tables_.begin();
    std::size_t row_value = 0;
    for (std::size_t i = 0; const formula::Node part : at_points_.arguments()) {
      const std::span<double> row = at_points_.argument(i++);
      if (graph_->depends(part, formula::on_x)) {
        std::copy_n((table++)->begin() + first, count, row.begin());
      } else if (first == 0) {
        std::fill_n(row.begin(), count, for_row_.result(row_value++)[0]);
      }
    }
    at_points_.run(count);
    std::ranges::copy(at_points_.result(0).first(count), values.begin() + first);
  }
}

}  // namespace whorl
