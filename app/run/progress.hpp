#pragma once

#include "app/simulation/integrator.hpp"

namespace whorl {

/// The rows that show a run's progress, one every few seconds.
class Progress {
 public:
  explicit Progress(Log& log) : log_(log) {}

  bool is_due(const Moment& now) const;
  /// Collective.
  void report(Integrator& integrator, const Moment& now);

  /// Tells it of a step that took this long, outputs aside.
  void count_step(double seconds);

 private:
  Log& log_;
  int rows_ = 0;
  Moment last_;
  double stepping_seconds_ = 0;  ///< since the last row
};

}  // namespace whorl
