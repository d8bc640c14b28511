// Maps the cells of a loop to Fourier modes, and defines the kernels over the retained modes that
// do not depend on the equation set.
#pragma once

#include "physics/mode.hpp"
#include "solver/kernels/neighbours.hpp"

namespace whorl {

template <class Number>
constexpr Mode<Number> make_mode(Vec3<int> m, const Vec3<double>& k_unit) {
  const Vec3<Wide<Number>> k{counting_from<Number>(m[0]) * k_unit[0], m[1] * k_unit[1],
                             m[2] * k_unit[2]};
  return {convert<Number>(k), dot(k, k)};
}

/// Gives the mode numbers, wavevector and storage index of each cell of a rank's spectral fields.
/// Every kernel over modes derives from it.
struct ModeMap {
  Layout layout;
  Vec3<double> k_unit;
  /// The number of retained columns in each [plane][row], or null if all are retained. The columns
  /// beyond them hold zeros.
  const int* row_lengths;

  constexpr bool retains(Cell cell) const {
    if (row_lengths == nullptr) return cell.column < layout.mx.count;
    return cell.column < row_lengths[static_cast<Index>(cell.plane) * layout.my.size() + cell.row];
  }

  constexpr Index index(Cell cell) const {
    return layout.mode_index(cell.column, cell.row, cell.plane);
  }

  constexpr Vec3<int> numbers(Cell cell) const {
    return {layout.mx.first + cell.column, layout.my.mode(cell.row), layout.mz.mode(cell.plane)};
  }

  template <class Number>
  constexpr Mode<Number> mode(Cell cell) const {
    return make_mode<Number>(numbers(cell), k_unit);
  }

  /// Returns a mode's weight in a sum over all modes. It is 2 for mx > 0, because the conjugate
  /// mode is not stored, and 1 for mx = 0.
  template <class Number = double>
  constexpr Wide<Number> weight(Cell cell) const {
    const int mx = layout.mx.first + cell.column;
    if constexpr (HasLanes<Number>) {
      if (mx == 0) {
        return counting_from<Number>(0).map(
            [](double m) { return Array<double, 1>{m > 0 ? 2.0 : 1}; })[0];
      }
    }
    return mx > 0 ? 2 : 1;
  }
};

/// Makes f_hat(0, -my, -mz) the conjugate of f_hat(0, my, mz). A departure from this symmetry never
/// reaches real space, so no nonlinear term would stop a linear instability from growing one out of
/// round-off.
template <class Real>
struct MakeHermitian : ModeMap {
  Fields<Real> fields;

  /// The loop covers the plane mx = 0, and a cell's column is the number of the component.
  constexpr void operator()(Cell cell) const {
    const Index here = layout.mode_index(0, cell.row, cell.plane);
    const Index mirror = layout.mode_index(0, layout.my.index(-layout.my.mode(cell.row)),
                                           layout.mz.index(-layout.mz.mode(cell.plane)));
    if (mirror < here) return;
    const int field = cell.column;
    const Complex<Real> mean =
        Real{0.5} * (fields.at(field, here) + conj(fields.at(field, mirror)));
    fields.at(field, mirror) = conj(mean);
    fields.at(field, here) = mean;
  }
};

/// Sums the energy of some consecutive components.
template <class Real>
struct SumEnergy : ModeMap {
  Fields<Real> fields;
  int components;

  constexpr Array<double, 1> operator()(Cell cell) const {
    if (!retains(cell)) return {};
    double square = 0;
    for (int c = 0; c < components; ++c) {
      square += inner(fields.at(c, index(cell)), fields.at(c, index(cell)));
    }
    return {weight(cell) * square / 2};
  }
};

/// Adds the retained modes of `term` to `field`, and sums their energy.
template <class Real>
struct AddModes : ModeMap {
  const Complex<Real>* term;
  Complex<Real>* field;

  constexpr Array<double, 1> operator()(Cell cell) const {
    if (!retains(cell)) return {};
    const Complex<Real> value = term[index(cell)];
    field[index(cell)] = field[index(cell)] + value;
    return {weight(cell) * inner(value, value) / 2};
  }
};

}  // namespace whorl
