// Lets the update of a mode be written once, for any type `Number`. On a GPU, Number is a Real and
// a cell is one mode. A CPU also uses Lanes (backend/lanes.hpp), a SIMD vector, and a cell is then
// the first of several modes in neighbouring columns.
#pragma once

#include "solver/kernels/coordinates.hpp"

namespace whorl {

template <class Number>
concept HasLanes = requires { Number::n_lanes; };

/// The number of modes in one cell.
template <class Number>
inline constexpr int lanes_of = 1;
template <HasLanes Number>
inline constexpr int lanes_of<Number> = Number::n_lanes;

constexpr bool all_equal(double a, double b) { return a == b; }

/// Returns `first` for a Real, and first, first + 1, ... for Lanes.
template <class Number>
constexpr Wide<Number> counting_from(int first) {
  if constexpr (HasLanes<Number>) {
    return Wide<Number>::counting_from(first);
  } else {
    return first;
  }
}

template <class Number, int N, class Real>
constexpr Array<Complex<Number>, N> load_modes(Fields<Real> fields, Index i) {
  if constexpr (HasLanes<Number>) {
    return Number::template load<N>(fields, i);
  } else {
    return fields.template load<N>(i);
  }
}

template <class Number, int N, class Real>
constexpr void store_modes(Fields<Real> fields, Index i, const Array<Complex<Number>, N>& values) {
  if constexpr (HasLanes<Number>) {
    Number::store(fields, i, values);
  } else {
    fields.store(i, values);
  }
}

}  // namespace whorl
