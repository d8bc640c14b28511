// Defines the kernels over the box of forced modes. Each handles one force on one field. A scalar
// field is treated as the x component of a vector.
#pragma once

#include "physics/forces.hpp"
#include "solver/kernels/modes.hpp"

namespace whorl {

/// Reads and writes a field's components as a vector of doubles, in the box of forced modes or in
/// the whole state.
template <class Real>
struct FieldView {
  Fields<Real> arrays;
  int components;

  constexpr Vec3Hat<double> load(Index i) const {
    Vec3Hat<double> value{};
    for (int c = 0; c < 3; ++c) {
      if (c < components) value[c] = static_cast<Complex<double>>(arrays.at(c, i));
    }
    return value;
  }

  constexpr void store(Index i, const Vec3Hat<double>& value) const {
    for (int c = 0; c < 3; ++c) {
      if (c < components) arrays.at(c, i) = static_cast<Complex<Real>>(value[c]);
    }
  }

  constexpr void add(Index i, const Vec3Hat<double>& value) const { store(i, load(i) + value); }
};

/// Adds `factor` times one field to another, such as a stored force to the total force.
template <class Real>
struct AddTable : ModeMap {
  FieldView<Real> table, total;
  double factor;

  constexpr void operator()(Cell cell) const {
    if (retains(cell)) total.add(index(cell), factor * table.load(index(cell)));
  }
};

/// The base of the kernels over a forced band.
template <class Real>
struct InBand : ModeMap {
  ForcedBand band;
  ModeMap whole;  ///< the modes of the state; the base is those of the box
  FieldView<Real> field;

  constexpr bool is_forced(Cell cell) const {
    return retains(cell) && band.contains(mode<double>(cell));
  }
  constexpr Index in_state(Cell cell) const { return whole.index_of(numbers(cell)); }

  constexpr Vec3Hat<double> forced_part(Cell cell) const {
    return band.polarisation.project(mode<double>(cell), field.load(in_state(cell)));
  }

  Vec3Hat<double> noise(Cell cell, Hash key) const {
    return band.polarisation.gaussian(mode<double>(cell), gaussian_mode(key, numbers(cell)));
  }
};

/// Sums 1, |v|^2 and k^2 |v|^2 over the modes of the band, where v is the forced part of the field.
template <class Real>
struct MeasureBand : InBand<Real> {
  constexpr Array<double, 3> operator()(Cell cell) const {
    if (!this->is_forced(cell)) return {};
    const Vec3Hat<double> part = this->forced_part(cell);
    const double square = inner(part, part);
    return {this->weight(cell), this->weight(cell) * square,
            this->weight(cell) * this->template mode<double>(cell).k2 * square};
  }
};

/// Adds the constant-power force, power v / <v.v>, to the total force.
template <class Real>
struct AddGain : InBand<Real> {
  const double* measure;  ///< the sums of MeasureBand, over all ranks
  FieldView<Real> total;

  constexpr void operator()(Cell cell) const {
    if (this->is_forced(cell)) {
      total.add(this->index(cell), this->band.power / measure[1] * this->forced_part(cell));
    }
  }
};

/// The base of the kernels that draw random numbers for a band.
template <class Real>
struct RandomInBand : InBand<Real> {
  Hash key;
  double deviation;  ///< the standard deviation that multiplies the noise
};

/// The field's decay rate at each mode of the box, and the time over which a force allows for it.
template <class Real>
struct DecayInStep {
  const Complex<Real>* rates;
  double dt;

  constexpr double e_folds(Index i) const { return rates[i].re * dt; }
};

/// Advances an Ornstein-Uhlenbeck force by one step, and stores its mean over the step.
/// physics/forces.hpp has the formulas.
template <class Real>
struct AdvanceOrnsteinUhlenbeck : RandomInBand<Real> {
  Stochastic::Transition step;
  FieldView<Real> force, mean;
  FieldView<Real> next;  ///< `force` again, or a view of no components if that is to stay as it is

  /// Returns the force on a mode of the band at the start of the step. A mean shear has turned its
  /// wavevector since the last step, and may only just have brought it into the band.
  Vec3Hat<double> at_start(Cell cell) const {
    const Vec3Hat<double> stored = force.load(this->index(cell));
    if (!this->layout.is_sheared) return stored;
    if (inner(stored, stored) == 0) {
      return this->deviation * this->noise(cell, hash_of(this->key, 3));
    }
    return this->band.polarisation.project(this->template mode<double>(cell), stored);
  }

  /// Ends the force on a mode outside the band, which a mean shear may have taken out of it.
  void end(Cell cell) const {
    if (!this->layout.is_sheared || !this->retains(cell)) return;
    next.store(this->index(cell), {});
    mean.store(this->index(cell), {});
  }

  void operator()(Cell cell) const {
    if (!this->is_forced(cell)) return end(cell);
    const Vec3Hat<double> before = at_start(cell);
    const Vec3Hat<double> after =
        step.memory * before +
        step.renewal * this->deviation * this->noise(cell, hash_of(this->key, 1));
    next.store(this->index(cell), after);
    mean.store(this->index(cell),
               step.ends * (before + after) +
                   step.bridge * this->deviation * this->noise(cell, hash_of(this->key, 2)));
  }
};

/// Does the same, but weights the mean by the field's decay within the step.
template <class Real>
struct AdvanceWithDecay : AdvanceOrnsteinUhlenbeck<Real> {
  DecayInStep<Real> decay;
  double correlation_time;

  void operator()(Cell cell) const {
    if (!this->is_forced(cell)) return this->end(cell);
    const Index i = this->index(cell);
    const Vec3Hat<double> xi_1 = this->deviation * this->noise(cell, hash_of(this->key, 1));
    const Vec3Hat<double> xi_2 = this->deviation * this->noise(cell, hash_of(this->key, 2));
    const Vec3Hat<double> before = this->at_start(cell);
    const auto law = Stochastic::weighted_mean(decay.dt / correlation_time, decay.e_folds(i));
    this->next.store(i, this->step.memory * before + this->step.renewal * xi_1);
    this->mean.store(i, law.start * before + law.renewal * xi_1 + law.bridge * xi_2);
  }
};

/// Adds one step's white-noise increment to the field, and sums the work done.
template <class Real>
struct Kick : RandomInBand<Real> {
  Array<double, 1> operator()(Cell cell) const {
    if (!this->is_forced(cell)) return {};
    return {this->weight(cell) * add(cell, this->deviation * this->noise(cell, this->key))};
  }

  /// Returns the work that `kick` does on the mode.
  double add(Cell cell, const Vec3Hat<double>& kick) const {
    const Vec3Hat<double> before = this->field.load(this->in_state(cell));
    this->field.store(this->in_state(cell), before + kick);
    return inner(before + 0.5 * kick, kick);
  }
};

/// Adds only what is left of the increment at the end of the step. It sums the whole work, and the
/// part of that which has decayed.
template <class Real>
struct KickWithDecay : Kick<Real> {
  DecayInStep<Real> decay;

  Array<double, 2> operator()(Cell cell) const {
    if (!this->is_forced(cell)) return {};
    const double share = Stochastic::surviving_share(decay.e_folds(this->index(cell)));
    const Vec3Hat<double> increment = this->deviation * this->noise(cell, this->key);
    const double decayed = (1 - share) * inner(increment, increment) / 2;
    const double work = this->add(cell, sqrt(share) * increment) + decayed;
    return {this->weight(cell) * work, this->weight(cell) * decayed};
  }
};

}  // namespace whorl
