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
  static constexpr int width = 768 / sizeof(Real);
  /// A strip is computed in pieces of this many elements, and is fastest if it has only whole ones.
  static constexpr int piece = 128 / sizeof(Real);

  /// Where the elements of a row are. A value that is the same throughout is stored as one piece
  /// with a step of 0, so that it takes little room in the cache.
  struct Row {
    Real* data;
    Index step;  ///< from one piece to the next
  };

  /// Only one Interpreter may exist on a thread at a time, because they share their memory.
  explicit Interpreter(const formula::Program& program);

  /// The strip of a row. The caller fills those of the arguments, and reads those of the results.
  Real* operator[](int row) const { return rows_[row].data; }
  /// Makes an argument the same throughout, for all later strips.
  void fill(int row, Real value) const {
    std::fill_n(rows_[row].data, piece, value);
    rows_[row].step = 0;
  }
  /// Lets a row be the caller's own memory, which saves a copy.
  void redirect(int row, Real* strip) { rows_[row].data = strip; }

  /// Computes the first `count` elements.
  void run(int count) const;

 private:
  const formula::Program& program_;
  Row* rows_;
};

extern template class Interpreter<float>;
extern template class Interpreter<double>;

}  // namespace whorl::deck
