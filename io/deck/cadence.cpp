#include "io/deck/cadence.hpp"

#include <cmath>

namespace whorl {

bool Cadence::is_due(const Moment& before, const Moment& now) const {
  // Three steps of 0.1 have reached 0.3, whichever way they were rounded.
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
