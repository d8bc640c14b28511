// Test data for the start-up check, and a way to compare two results while holding only one.
#pragma once

#include "core/hash.hpp"
#include "solver/kernels/coordinates.hpp"

namespace whorl {

/// A fixed loop that strides over an array of any size, so that one plan serves for all.
struct Striding {
  static constexpr int columns = 1024, rows = 256;
  static constexpr Index step = Index{columns} * rows;
  static constexpr Index first(Cell cell) { return Index{cell.row} * columns + cell.column; }
};

/// An array's square, then its sums under four patterns of random signs. Between two arrays, each
/// of those sums differs by about the norm of their difference, wherever it lies.
using Fingerprint = Array<double, 5>;

constexpr Fingerprint fingerprint(Hash position, double value) {
  return {value * value, random_sign(position, 0) * value, random_sign(position, 1) * value,
          random_sign(position, 2) * value, random_sign(position, 3) * value};
}

/// Of every `period` real numbers, those from `used` on.
struct Padding {
  int period = 1, used = 1;
};

template <class Real>
struct FillNoise {
  Real* values;
  Index count;
  Hash seed;
  Padding padding{};  ///< which is set to zero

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
