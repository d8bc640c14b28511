// This file evaluates a deck's formula for a field at the grid points.
#pragma once

#include <span>
#include <vector>

#include "core/grid.hpp"
#include "formula/interpreter.hpp"

namespace whorl {

/// An expression in x, y and z, evaluated a row of the grid at a time. In sin(x) * cos(y), sin(x)
/// is computed once for each x, and cos(y) once for each row. Only the product is left for each
/// point.
class FieldFormula {
 public:
  FieldFormula(const formula::Graph& graph, formula::Node node, const Grid& grid);

  double position(int axis, int i) const { return i * grid_.length[axis] / grid_.n[axis]; }
  /// Evaluates the formula at every x of the row with the indices `y` and `z`.
  void fill_row(int y, int z, std::span<double> values);

 private:
  /// The most points that are computed together, so that a long formula's rows stay in the cache.
  static constexpr int width = 128;

  /// Returns the arguments of `at_points_` that depend on x, or those that do not.
  std::vector<formula::Node> parts(bool along_x) const;
  void tabulate_along_x();

  const formula::Graph* graph_;
  Grid grid_;
  formula::Interpreter at_points_, for_row_;
  std::vector<std::vector<double>> tables_;  ///< of the parts that depend on x alone
};

}  // namespace whorl
