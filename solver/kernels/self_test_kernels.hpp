// Defines the kernels of the self-test. One fills an array with noise. The other condenses an array
// into a fingerprint, so that two results can be compared while only one is in memory.
#pragma once

#include "core/hash.hpp"
#include "solver/kernels/coordinates.hpp"

namespace whorl {

/// A loop of fixed extent whose cells stride over an array of any size, so that one compiled plan
/// serves all arrays.
struct Striding {
  static constexpr int columns = 1024, rows = 256;
  static constexpr Index step = Index{columns} * rows;
  static constexpr Index first(Cell cell) { return Index{cell.row} * columns + cell.column; }
};

/// An array's sum of squares, followed by its sums under four patterns of random signs. For two
/// arrays, each signed sum differs by about the norm of their difference, wherever in the arrays
/// that difference lies.
using Fingerprint = Array<double, 5>;

constexpr Fingerprint fingerprint(Hash position, double value) {
  return {value * value, random_sign(position, 0) * value, random_sign(position, 1) * value,
          random_sign(position, 2) * value, random_sign(position, 3) * value};
}

/// Says which elements are padding: in every `period` real numbers, all but the first `used`.
struct Padding {
  int period = 1, used = 1;
};

template <class Real>
struct FillNoise {
  Real* values;
  Index count;
  Hash seed;
  Padding padding{};  ///< the elements that are set to zero instead

  constexpr void operator()(Cell cell) const {
    for (Index i = Striding::first(cell); i < count; i += Striding::step) {
      values[i] = i % padding.period < padding.used ? static_cast<Real>(uniform(mix(seed + i))) : 0;
    }
  }
};

template <class Real>
struct TakeFingerprint {
  const Real* values;
  Index count;

  constexpr Fingerprint operator()(Cell cell) const {
    Fingerprint sums{};
    for (Index i = Striding::first(cell); i < count; i += Striding::step) {
      sums = sums + fingerprint(mix(i), values[i]);
    }
    return sums;
  }
};

}  // namespace whorl
