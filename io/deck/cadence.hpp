// When an output is due.
#pragma once

#include "core/portable.hpp"

namespace whorl {

/// A point in a run, on which all ranks agree.
struct Moment {
  Index step = 0;
  double time = 0;
  double wall = 0;  ///< seconds since the launch
};

struct Cadence {
  enum class Unit { never, time, steps, wall };

  Unit unit = Unit::never;
  double every = 0;

  bool is_on() const { return unit != Unit::never; }

  /// Whether the step from `before` to `now` is the first to reach some multiple of the cadence.
  /// It keeps no state, so a restart cannot shift it.
  bool is_due(const Moment& before, const Moment& now) const;
};

}  // namespace whorl
