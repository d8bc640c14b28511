// Defines the kernels that only a sheared box needs: the remap, and the change between its grid and
// the laboratory's.
#pragma once

#include "solver/kernels/mode_map.hpp"

namespace whorl {

/// Gives each mode of one component the number that its wavevector has in a box that leans the
/// other way: mz becomes mz - direction mx. It sums the energy of the modes that are then no longer
/// retained. The modes that take their place are zero.
template <class Real>
struct Remap : ModeMap {
  const Complex<Real>* before;
  Complex<Real>* after;
  int direction;  ///< the sign of the shear

  Array<double, 1> operator()(Cell cell) const {
    if (!retains(cell)) return {};
    const Line line{cell.column, 0, cell.row};
    const Vec3<int> m = numbers(cell);
    const int shift = direction * m[0];
    after[index(cell)] =
        has(line, m[2] + shift) ? before[index(line, m[2] + shift)] : Complex<Real>{};
    if (has(line, m[2] - shift)) return {};
    return {weight(cell) * inner(before[index(cell)], before[index(cell)]) / 2};
  }
};

/// Moves each z plane of a field along x, in proportion to its height. The field is between its z
/// and y transforms, so that is a phase factor. A cell's plane is its z, and its column and row are
/// those of a line along z.
template <class Real>
struct SlidePlanes : ModeMap {
  Complex<Real>* dense;  ///< [z][row][column]
  int columns, n_rows;
  double distance;  ///< that a plane moves further than the one below it

  void operator()(Cell cell) const {
    const int mx = numbers(Line{cell.column, 0, cell.row}, 0)[0];
    const double phase = -mx * k_unit[0] * distance * cell.plane;
    Complex<Real>& value = dense[(Index{cell.plane} * n_rows + cell.row) * columns + cell.column];
    value = value * static_cast<Complex<Real>>(Complex<double>{cos(phase), sin(phase)});
  }
};

}  // namespace whorl
