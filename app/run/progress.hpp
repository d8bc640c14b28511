// This file logs a row of a run's progress every few seconds.
#pragma once

#include "app/simulation/integrator.hpp"

namespace whorl {

class Progress {
 public:
  Progress(Log& log, const Moment& start) : log_(log), last_(start) {}

  bool is_due(const Moment& now) const;
  /// Collective.
  void report(Integrator& integrator, const Moment& now);

  /// Counts a step that took this long, not including its outputs.
  void count_step(double seconds);

 private:
  Log& log_;
  int rows_ = 0;
  Moment last_;
  double stepping_seconds_ = 0;  ///< since the last row
};

}  // namespace whorl
