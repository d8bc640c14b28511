// Runs a Routine on a CPU, for a strip of points or modes that is short enough to stay in the
// fastest cache. Each of its steps works on several SIMD vectors.
#pragma once

#include "solver/deck/routine.hpp"

namespace whorl::deck {

template <class Real>
class Interpreter {
 public:
  /// The most elements of a strip. They fill eight of the widest vectors.
  static constexpr int width = 512 / sizeof(Real);

  /// Only one Interpreter may exist on a thread at a time, because they share their memory.
  explicit Interpreter(const Routine& routine);

  /// The strip of a row. The caller fills those of the arguments, and reads those of the results.
  Real* operator[](int row) const { return rows_[row]; }
  /// Makes an argument the same throughout, for all later strips.
  void fill(int row, Real value) const;
  /// Lets a row be the caller's own memory, which saves a copy.
  void redirect(int row, Real* strip) {
    rows_[row] = strip;
    owns_rows_ = false;
  }

  /// Computes the first `count` elements.
  void run(int count) const;

 private:
  const Routine& routine_;
  Real** rows_;
  bool owns_rows_ = true;
};

extern template class Interpreter<float>;
extern template class Interpreter<double>;

}  // namespace whorl::deck
