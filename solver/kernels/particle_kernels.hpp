// Defines the kernels that move particles and measure their statistics. particles/step_weights.hpp
// explains the scheme.
#pragma once

#include "solver/kernels/spline_kernels.hpp"

namespace whorl {

/// One rank's particles of one set.
struct ParticleArrays {
  Point* position;
  Point* velocity;  ///< null for tracers, which have the fluid's
  /// The fluid's velocity at the particle: now, and at an earlier step.
  Point* fluid;
  Point* earlier_fluid;
  Point* acceleration;  ///< during a step, this holds the predicted position
};

/// A linear combination of a particle's velocity, and the fluid's at three times.
struct ParticleWeights {
  double own = 0, earlier = 0, now = 0, next = 0;
  Point constant{};

  Point of(const ParticleArrays& particles, Index i, const Point& next_fluid) const {
    const Point sum = constant + earlier * particles.earlier_fluid[i] + now * particles.fluid[i] +
                      next * next_fluid;
    return particles.velocity != nullptr ? sum + own * particles.velocity[i] : sum;
  }
};

struct PredictPositions : ParticleArrays {
  ParticleWeights displacement;

  void operator()(Index i) const { acceleration[i] = position[i] + displacement.of(*this, i, {}); }
};

struct CorrectPositions : ParticleArrays {
  ParticleWeights displacement, next_velocity, next_acceleration;
  const Point* next_fluid;  ///< at the predicted positions
  Point* replaced;          ///< the one of the fluid's two velocities that makes way for it

  void operator()(Index i) const {
    const Point next = next_fluid[i];
    position[i] = position[i] + displacement.of(*this, i, next);
    acceleration[i] = next_acceleration.of(*this, i, next);
    if (velocity != nullptr) velocity[i] = next_velocity.of(*this, i, next);
    replaced[i] = next;
  }
};

/// Adds the mean flow S z e_x to the velocities at some points.
struct AddMeanFlow {
  Point* velocities;
  const Point* points;
  double shear;

  void operator()(Index i) const { velocities[i][0] += shear * points[i][2]; }
};

/// Sets `to` to `from`, or to a constant if `from` is null.
struct SetPoints {
  Point* to;
  const Point* from;
  Point constant;

  void operator()(Index i) const { to[i] = from != nullptr ? from[i] : constant; }
};

/// Sums the first four powers of each component's departure from `centre`, as [power][component].
struct SumPowers {
  const Point* values;
  Point centre;

  Array<double, 12> operator()(Index i) const {
    const Point d = values[i] - centre;
    Array<double, 12> powers{};
    for (int c = 0; c < 3; ++c) {
      for (int p = 0; p < 4; ++p) powers[3 * p + c] = power(d[c], p + 1);
    }
    return powers;
  }
};

/// Sums the squares of the components of a[stride i] - b[stride i].
struct SumSquaredDifferences {
  const Point* a;
  const Point* b;
  int stride;

  Point operator()(Index i) const {
    const Point d = a[stride * i] - b[stride * i];
    return {d[0] * d[0], d[1] * d[1], d[2] * d[2]};
  }
};

}  // namespace whorl
