// This file evaluates a deck's formula for a field at the grid points.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/grid.hpp"
#include "io/deck/formula.hpp"

namespace whorl {

/// A formula in x, y, z, Lx, Ly and Lz, evaluated a row of the grid at a time. Function calls take
/// most of the time, so they are cached: in sin(x) * cos(y), sin(x) is evaluated once for each x,
/// and cos(y) once for each row.
class FieldFormula {
 public:
  /// Throws BadInput, as a Formula does.
  FieldFormula(const std::string& text, const Grid& grid);

  double position(int axis, int i) const { return i * grid_.length[axis] / grid_.n[axis]; }
  /// Evaluates the formula at every x of the row with the indices `y` and `z`.
  void fill_row(int y, int z, std::span<double> values);

 private:
  /// A variable that stands for x itself, or for a call that depends on x alone.
  struct AlongRow {
    std::size_t variable;
    std::vector<double> values;
  };
  /// A variable that stands for a call that does not depend on x.
  struct ForRow {
    std::size_t variable;
    Formula call;
  };

  /// Returns the formula with a variable in place of each call that can be cached.
  Formula without_calls(const std::string& text);
  /// Caches the call as the variable of this number, and returns false if it cannot be cached.
  bool cache_call(Formula call, std::size_t variable);
  std::vector<double> at(int x, int y, int z) const;

  Grid grid_;
  std::vector<AlongRow> along_row_;
  std::vector<ForRow> for_row_;
  Formula outer_formula_;
};

}  // namespace whorl
