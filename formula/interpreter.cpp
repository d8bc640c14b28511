// Keeps the rows of a Program, and carries out its instructions on them.
#include "formula/interpreter.hpp"

#include <algorithm>

namespace whorl::formula {

Interpreter::Interpreter(Program program, int width)
    : program_(std::move(program)),
      width_(width),
      values_(program_.n_rows * width_),
      rows_(program_.n_rows) {
  for (std::size_t i = program_.first_literal(); const double literal : program_.literals) {
    std::ranges::fill(row(i++), literal);
  }
}

void Interpreter::run(int count) {
  for (std::size_t i = 0; i < rows_.size(); ++i) rows_[i] = row(i).data();
  for (const Instruction& instruction : program_.instructions) {
    execute(instruction, rows_.data(), count);
  }
}

}  // namespace whorl::formula
