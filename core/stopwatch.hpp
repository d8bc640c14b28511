// This file measures wall-clock time.
#pragma once

#include <chrono>

namespace whorl {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Runs `action`, and returns the seconds that it took.
template <class Action>
double timed(const Action& action) {
  const Stopwatch stopwatch;
  action();
  return stopwatch.seconds();
}

}  // namespace whorl
