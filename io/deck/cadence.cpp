// This file decides whether an output is due at the end of a step.
#include "io/deck/cadence.hpp"

#include <cmath>

namespace whorl {

double Cadence::multiples_in(double span) const {
  // The tolerance lets three steps of 0.1 count as reaching 0.3, however the sum was rounded.
  return std::floor(span / every * (1 + std::copysign(1e-15, span)) + 1e-9);
}

bool Cadence::is_due(const Moment& before, const Moment& now) const {
  switch (unit) {
    case Unit::time:
      return multiples_in(now.time) > multiples_in(before.time);
    case Unit::steps:
      return now.step % static_cast<Index>(every) == 0;
    case Unit::wall:
      return multiples_in(now.wall) > multiples_in(before.wall);
    case Unit::never:
      break;
  }
  return false;
}

}  // namespace whorl
