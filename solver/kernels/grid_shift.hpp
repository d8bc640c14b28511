// Shifts the grid on which products are formed, for phase-shift dealiasing. To sample a field at
// x + d instead of x, each mode is multiplied by exp(i k.d) before the inverse transform. The modes
// of the products are multiplied by its conjugate after the forward transform, which restores the
// true part of a product, but leaves a phase on its aliases. solver/problem/phase_shifts.hpp
// chooses shifts for which those phases cancel.
#pragma once

#include "solver/kernels/index_maps.hpp"

namespace whorl {

template <class Real>
struct GridShift {
  /// exp(i k d) along each axis, indexed by the mode number, which may be negative. It is null if
  /// the dealiasing needs no shifts.
  Fields<Real> factors;

  /// Returns exp(i k.d) for the mode m, or for Lanes of modes from m on.
  template <class Number = Real>
  Complex<Number> factor(Vec3<int> m) const {
    const auto along = [&](int axis) {
      return load_if(true, [&] { return factors[axis] + m[axis]; });
    };
    if constexpr (HasLanes<Number>) {
      const Complex<Real> across = along(1) * along(2);
      return load_modes<Number, 1>(factors, m[0])[0] * Complex<Number>{across.re, across.im};
    } else {
      return along(0) * along(1) * along(2);
    }
  }
};

/// One evaluation of the products. Their modes are multiplied by `weight`, and added to the
/// `earlier` evaluation's if there is one.
template <class Real>
struct Evaluation {
  GridShift<Real> shift{};
  Real weight = 1;
  Fields<Real> earlier{};
};

/// Fills the tables of some shifts. A cell's column counts the mode numbers from -`reach` on, its
/// row is the axis, and its plane is the number of the shift.
template <class Real, int Shifts>
struct FillShifts {
  Fields<Real> factors;
  int reach;
  Array<Vec3<double>, Shifts> distances;  ///< as fractions of the box

  void operator()(Cell cell) const {
    const int m = cell.column - reach;
    const double angle = 2 * pi * m * distances[cell.plane][cell.row];
    factors.at(3 * cell.plane + cell.row, m) = {static_cast<Real>(cos(angle)),
                                                static_cast<Real>(sin(angle))};
  }
};

/// A load of the inverse z transform, on a shifted grid.
template <class Load, class Real>
struct ShiftedLoad : Load {
  GridShift<Real> shift;

  Complex<Real> load(Line line, int i) const {
    return shift.factor(this->numbers(line, mode_number(i, this->layout.n[2]))) *
           Load::load(line, i);
  }
};

/// The store of the forward z transform, on a shifted grid.
template <class Real>
struct ShiftedStore : ZMap<Real> {
  GridShift<Real> shift;
  const Complex<Real>* earlier;  ///< modes to add, or null

  void store(Line line, int i, Complex<Real> value) const {
    const int mz = mode_number(i, this->layout.n[2]);
    if (!this->has(line, mz)) return;
    const Index place = this->index(line, mz);
    global(this->field)[place] = this->scale * conj(shift.factor(this->numbers(line, mz))) * value +
                                 load_if(earlier != nullptr, [&] { return earlier + place; });
  }
};

}  // namespace whorl
