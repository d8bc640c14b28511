// An Interpreter runs a Program in double precision, for initial fields, forces and spectra. It is
// compiled for the baseline instruction set, so its values do not depend on the processor.
#pragma once

#include <span>
#include <vector>

#include "formula/program.hpp"

namespace whorl::formula {

class Interpreter {
 public:
  /// Each row has room for `width` values.
  Interpreter(Program program, int width);

  const std::vector<Node>& arguments() const { return program_.arguments; }
  std::span<double> argument(std::size_t index) { return row(index); }
  std::span<const double> result(std::size_t index) { return row(program_.first_result() + index); }

  /// Computes the first `count` values of each result.
  void run(int count);

 private:
  std::span<double> row(std::size_t index) {
    return std::span(values_).subspan(index * width_, width_);
  }

  Program program_;
  std::size_t width_;
  std::vector<double> values_;
  std::vector<double*> rows_;  ///< set by each run, so that an Interpreter can be copied
};

}  // namespace whorl::formula
