// Integrator time: how long each step is, and when the run is over.
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "io/checkpoint/checkpoint.hpp"

namespace whorl {

struct TimeSettings {
  std::optional<double> end;
  std::optional<Index> steps;
  std::optional<double> dt;  ///< without it the step adapts, by the three below
  double cfl = 0.5;
  double max_dt = 0.1;
  std::optional<double> min_dt;
  std::optional<double> align{};
  std::optional<double> start{};          ///< the time of the initial fields; 0 if not given
  std::vector<double> force_intervals{};  ///< whose multiples steps land on, as for `align`
};

class Clock {
 public:
  /// Takes a step that might do, and what it would be with no target ahead. Gives one that does.
  using Shortening = std::function<double(double dt, double usual)>;

  /// An adaptive step also resolves waves of this frequency.
  explicit Clock(const TimeSettings& settings, double wave_frequency = 0);

  Index step() const { return step_; }
  double time() const { return time_; }
  /// Of the last step. Not a number before the first.
  double dt() const { return dt_; }
  bool is_adaptive() const { return !settings_.dt; }
  bool is_finished() const;

  /// The next step, given the cells per unit time that the fastest signal crosses, which a fixed
  /// step ignores, as it does `shorten`. Throws BlowUp if it has fallen below the least allowed.
  double choose_dt(double crossing_rate, const Shortening& shorten = {});
  void advance(double dt);

  /// The error for a run that has blown up during the next step, or by now. It says what to try.
  enum class When { in_step, by_now };
  BlowUp blow_up(When when, const std::string& sign) const;

  /// The key whose limit has been reached.
  const char* limit_reached() const { return has_arrived() ? "time.end" : "time.steps"; }

  /// How many more steps as long as the last would finish the run.
  double steps_left() const;

  /// The step, the time, and the other numbers that later steps depend on.
  void save(CheckpointHeader& header) const;
  void restore(const CheckpointHeader& header);
  /// Makes `time` the present time exactly. The step number stays.
  void land_on(double time);

 private:
  double fit_to_targets(double dt) const;
  void require_progress(double dt, double least) const;
  double remaining() const;
  bool has_arrived() const;
  /// From now to `time`, and how little of that counts as nothing, after a step of `dt`.
  double until(double time) const { return time - time_ - time_residue_; }
  double slack(double dt) const;
  /// The multiple of `period` that is nearest to now, or one that is some `further` on.
  double multiple(double period, int further) const;

  TimeSettings settings_;
  std::vector<double> periods_ = settings_.force_intervals;  ///< and then `align`
  Index step_ = 0;
  double time_ = settings_.start.value_or(0);
  /// What rounding has lost from `time_`. Without it a million equal steps would miss the end.
  double time_residue_ = 0;
  double dt_ = std::numeric_limits<double>::quiet_NaN();
  double first_dt_ = 0;  ///< of the adaptive ones
};

}  // namespace whorl
