// Defines the kernels over the retained modes that do not depend on the equation set.
#pragma once

#include "solver/kernels/mode_map.hpp"

namespace whorl {

/// Copies one component between a spectral field and the rows of a ModeBlock (core/streams.hpp),
/// which have every mx of the rank. Those that are not retained are read as zero, and not written.
template <class Real>
struct CopyRows : ModeMap {
  Complex<Real>* field;
  bool is_reading;  ///< whether the copy is from the field
  Range block_planes, block_rows;
  Range copied;             ///< the rows to copy, counted through all the planes of the block
  Complex<double>* values;  ///< those rows

  /// A cell's column is its local mx, and its row is counted from the first that is copied.
  void operator()(Cell cell) const {
    if (cell.row >= copied.count) return;
    const int row = copied.first + cell.row;
    const Vec3<int> m{layout.mx.first + cell.column,
                      layout.my.mode(block_rows.first + row % block_rows.count),
                      layout.mz.mode(block_planes.first + row / block_rows.count)};
    Complex<double>& value = values[Index{cell.row} * layout.mx.count + cell.column];
    if (is_reading) {
      value =
          retains_mode(m) ? static_cast<Complex<double>>(field[index_of(m)]) : Complex<double>{};
    } else if (retains_mode(m)) {
      field[index_of(m)] = static_cast<Complex<Real>>(value);
    }
  }
};

/// Makes f_hat(0, -my, -mz) the conjugate of f_hat(0, my, mz). A departure from this symmetry never
/// reaches real space, so no nonlinear term would stop a linear instability from growing one out of
/// round-off.
template <class Real>
struct MakeHermitian : ModeMap {
  Fields<Real> fields;
  int components;

  /// A cell's column stands for one of the rank's my, and its row for an mz.
  void operator()(Cell cell) const {
    const Vec3<int> m{0, layout.my.mode(cell.column), layout.mz.mode(cell.row)};
    if (!retains_mode(m)) return;
    const Index here = index_of(m);
    const Index mirror = index_of(-1 * m);
    if (mirror < here) return;
    for (int c = 0; c < components; ++c) {
      const Complex<Real> mean = Real{0.5} * (fields.at(c, here) + conj(fields.at(c, mirror)));
      fields.at(c, mirror) = conj(mean);
      fields.at(c, here) = mean;
    }
  }
};

/// Sums the energy of some consecutive components.
template <class Real>
struct SumEnergy : ModeMap {
  Fields<Real> fields;
  int components;

  Array<double, 1> operator()(Cell cell) const {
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

  Array<double, 1> operator()(Cell cell) const {
    if (!retains(cell)) return {};
    const Complex<Real> value = term[index(cell)];
    field[index(cell)] = field[index(cell)] + value;
    return {weight(cell) * inner(value, value) / 2};
  }
};

}  // namespace whorl
