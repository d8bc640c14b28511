// Defines the kernels of linear forcing and of nudging, which loop over the box of forced modes.
#pragma once

#include "solver/kernels/force_kernels.hpp"

namespace whorl {

/// Sums the field's energy in the band.
template <class Real>
struct SumBandEnergy : InBand<Real> {
  constexpr Array<double, 1> operator()(Cell cell) const {
    if (!this->is_forced(cell)) return {};
    const Vec3Hat<double> value = this->field.load(this->in_state(cell));
    return {this->weight(cell) * inner(value, value) / 2};
  }
};

/// Multiplies the field in the band by `factor`.
template <class Real>
struct ScaleBand : InBand<Real> {
  double factor;

  constexpr void operator()(Cell cell) const {
    if (!this->is_forced(cell)) return;
    const Index i = this->in_state(cell);
    this->field.store(i, factor * this->field.load(i));
  }
};

/// Copies the field in the band to a table.
template <class Real>
struct CopyBand : InBand<Real> {
  FieldView<Real> table;

  constexpr void operator()(Cell cell) const {
    if (!this->is_forced(cell)) return;
    table.store(this->index(cell), this->field.load(this->in_state(cell)));
  }
};

/// Adds `rate` times the field to the total force.
template <class Real>
struct AddLinearForce : InBand<Real> {
  double rate;
  FieldView<Real> total;

  constexpr void operator()(Cell cell) const {
    if (!this->is_forced(cell)) return;
    total.add(this->index(cell), rate * this->field.load(this->in_state(cell)));
  }
};

/// Adds rate (reference - field) to the total force.
template <class Real>
struct AddNudging : AddLinearForce<Real> {
  FieldView<Real> earlier, later;
  double share;        ///< of `later` in the reference
  bool is_solenoidal;  ///< whether the reference is to be projected

  constexpr void operator()(Cell cell) const {
    if (!this->is_forced(cell)) return;
    const Index i = this->index(cell);
    Vec3Hat<double> reference = (1 - share) * earlier.load(i) + share * later.load(i);
    if (is_solenoidal) reference = solenoidal(this->template mode<double>(cell), reference);
    this->total.add(i, this->rate * (reference - this->field.load(this->in_state(cell))));
  }
};

}  // namespace whorl
