#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/grid.hpp"
#include "io/deck/formula.hpp"

namespace whorl {

/// A formula in x, y, z, Lx, Ly and Lz, evaluated a row of the grid at a time. Functions take most
/// of that time, so a call that depends on x alone is made once for each x, and one that does not
/// depend on x once for each row.
class FieldFormula {
 public:
  static std::vector<std::string> variables() { return {"x", "y", "z", "Lx", "Ly", "Lz"}; }

  /// Throws BadInput, as a Formula does.
  FieldFormula(const std::string& text, const Grid& grid);

  double position(int axis, int i) const { return i * grid_.length[axis] / grid_.n[axis]; }
  /// At every x, for the grid points of these numbers along y and z.
  void fill_row(int y, int z, std::span<double> values);

 private:
  /// A variable that stands for a call, or x itself.
  struct AlongRow {
    std::size_t variable;
    std::vector<double> values;
  };
  struct ForRow {
    std::size_t variable;
    Formula call;
  };

  /// Puts variables in the place of calls.
  Formula without_calls(const std::string& text);
  /// Whether it has made the call a variable of this number.
  bool take_out(Formula call, std::size_t variable);
  std::vector<double> at(int x, int y, int z) const;

  Grid grid_;
  std::vector<AlongRow> along_row_;
  std::vector<ForRow> for_row_;
  Formula rest_;
};

}  // namespace whorl
