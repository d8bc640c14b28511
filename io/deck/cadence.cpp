// This file decides whether an output is due at the end of a step.
#include "io/deck/cadence.hpp"

#include <cmath>

namespace whorl {

bool Cadence::is_due(const Moment& before, const Moment& now) const {
  // The tolerance lets three steps of 0.1 count as reaching 0.3, however the sum was rounded.
  const auto multiples = [&](double span) {
    return std::floor(span / every * (1 + std::copysign(1e-15, span)) + 1e-9);
  };
  switch (unit) {
    case Unit::time:
      return multiples(now.time) > multiples(before.time);
    case Unit::steps:
      return now.step % static_cast<Index>(every) == 0;
    case Unit::wall:
      return multiples(now.wall) > multiples(before.wall);
    case Unit::never:
      break;
  }
  return false;
}

}  // namespace whorl
