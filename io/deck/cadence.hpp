// A Cadence says how often an output is written: by simulation time, by steps or by wall time.
#pragma once

#include "core/portable.hpp"

namespace whorl {

/// A point in a run. All ranks have the same values, including the wall time.
struct Moment {
  Index step = 0;
  double time = 0;
  double wall = 0;    ///< seconds since the launch
  double origin = 0;  ///< time.start, whose round-off every later time carries
};

struct Cadence {
  enum class Unit { never, time, steps, wall };

  Unit unit = Unit::never;
  double every = 0;

  bool is_on() const { return unit != Unit::never; }

  /// Returns the number of the last multiple of `every` that `span` has reached.
  double multiples_in(double span) const;

  /// Returns whether the step from `before` to `now` is the first to reach a multiple of `every`.
  /// The answer depends on no stored state, so a restart cannot shift the output times.
  bool is_due(const Moment& before, const Moment& now) const;
};

}  // namespace whorl
