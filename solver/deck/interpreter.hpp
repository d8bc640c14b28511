// Runs a Program on a CPU, for a strip of points or modes that is short enough to stay in the
// fastest cache. Each instruction is one vectorised loop over the strip.
#pragma once

#include <vector>

#include "formula/program.hpp"

namespace whorl::deck {

template <class Real>
class Interpreter {
 public:
  /// The most elements of a strip.
  static constexpr int width = 512 / sizeof(Real);

  /// Only one Interpreter may exist on a thread at a time, because they share their memory.
  explicit Interpreter(const formula::Program& program);

  /// The strip of a row. The caller fills those of the arguments, and reads those of the results.
  Real* operator[](int row) const { return rows_[row]; }
  void fill(int row, Real value) const { std::fill_n(rows_[row], width, value); }
  /// Lets a row be the caller's own memory, which saves a copy.
  void redirect(int row, Real* strip) { rows_[row] = strip; }

  /// Computes the first `count` elements.
  void run(int count) const;

 private:
  const formula::Program& program_;
  Real** rows_;
};

extern template class Interpreter<float>;
extern template class Interpreter<double>;

}  // namespace whorl::deck
