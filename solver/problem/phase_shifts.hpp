// Chooses the shifts of the grid for phase-shift dealiasing.
//
// Inside the sphere that core/truncation.hpp retains, an alias has wrapped around just one axis. If
// the products are formed on a grid that is shifted by d_i cells, that alias gains the phase
// exp(2 pi i d_i) or its conjugate, while the true product stays as it is. So two evaluations that
// are half a cell apart along the diagonal have opposite aliases, and their mean has none
// (Patterson and Orszag 1971). That is `phase-shift-exact`.
//
// `phase-shift` has one evaluation in each stage, and lets the stages cancel one another's aliases
// (Rogallo 1981). The four stages shift by 0, 1/6, 2/3 and 1/2 of a cell. The first and the last
// have the same weight in the step and are half a cell apart, as are the middle two, so what is
// left is smaller by a factor of order dt. The sixth between the two pairs cancels the mean of the
// alias of an alias, which would heat the flow. Every second step repeats the one before it half a
// cell further on, which cancels most of the rest. Finally, each pair of steps has a random offset,
// so that the remainders do not add up.
#pragma once

#include <array>

#include "core/hash.hpp"
#include "core/portable.hpp"

namespace whorl {

inline constexpr std::array<double, 4> stage_shifts{0, 1.0 / 6, 2.0 / 3, 1.0 / 2};

/// Returns the shift of a stage of `phase-shift` along each axis, in cells. It depends only on the
/// numbers of the step and the stage, both counted from 0, so a restart needs no state for it.
inline Vec3<double> shift_of_stage(Index step, int stage) {
  Vec3<double> shift{};
  for (int axis = 0; axis < 3; ++axis) {
    const double offset = uniform(hash_of(hash_of_text("phase-shift"), step / 2, axis)) / 2;
    shift[axis] = offset + (step % 2 == 0 ? 0 : 0.5) + stage_shifts.at(stage);
  }
  return shift;
}

}  // namespace whorl
