// This file keeps the simulation time: it chooses the length of each step, and says when to finish.
#pragma once

#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "app/settings/time_settings.hpp"
#include "core/error.hpp"
#include "io/checkpoint/checkpoint.hpp"

namespace whorl {

class Clock {
 public:
  /// Returns `dt`, or a shorter step if another limit needs one. `usual` is the step that the CFL
  /// condition allowed, before it was cut to land on a target time.
  using Shortening = std::function<double(double dt, double usual)>;

  /// An adaptive step also resolves waves of this frequency.
  explicit Clock(TimeSettings settings, double wave_frequency = 0);

  Index step() const { return step_; }
  double time() const { return time_; }
  /// The present, as schedules see it, `wall` seconds after the launch.
  Moment moment(double wall = 0) const { return {step_, time_, wall, settings_.start.value_or(0)}; }
  /// The length of the last step, or NaN before the first.
  double dt() const { return dt_; }
  bool is_adaptive() const { return !settings_.dt; }
  bool is_finished() const;

  /// Returns the next step. `crossing_rate` is the number of cells that the fastest signal crosses
  /// in unit time. A fixed step ignores both arguments. Throws BlowUp if dt falls below
  /// time.min_dt.
  double choose_dt(double crossing_rate, const Shortening& shorten = {});
  void advance(double dt);

  /// The error for a run that has blown up during the next step, or by now. It says what to try.
  enum class When { in_step, by_now };
  BlowUp blow_up(When when, const std::string& sign) const;

  /// The key whose limit has been reached.
  const char* limit_reached() const { return has_arrived() ? "time.end" : "time.steps"; }

  /// How many more steps as long as the last would finish the run.
  double steps_left() const;

  /// Saves the step, the time, and the other numbers that later steps depend on.
  void save(CheckpointHeader& header) const;
  void restore(const CheckpointHeader& header);
  /// Goes to a step that came after steps of unknown length.
  void jump_to(Index step, double time);
  /// Makes `time` the present time exactly. The step number stays.
  void land_on(double time);

  /// A step lands on the stop just as on the end, but the run does not finish there.
  void set_stop(std::optional<double> time) { stop_ = time; }
  /// A step lands on the next remap of a sheared box too.
  void set_remap(std::optional<double> time) { remap_ = time; }
  bool is_remap_due() const { return remap_ && has_reached(*remap_); }
  /// No step passes this time, which must be ahead. Unlike the other targets it never becomes the
  /// time itself, since it may differ from one of them by round-off.
  void set_break(std::optional<double> time) { break_ = time; }
  /// Whether it is `time` or later, to within round-off.
  bool has_reached(double time) const { return until(time) <= (step_ > 0 ? slack(dt_) : 0); }

 private:
  double fit_to_targets(double dt) const;
  void require_progress(double dt, double least) const;
  double remaining() const;
  bool has_arrived() const;
  double until(double time) const { return time - time_ - time_residue_; }
  /// How near to a target time counts as having reached it, with steps of `dt`.
  double slack(double dt) const;
  /// The one of `multiples` that is nearest to now plus `further` periods.
  double multiple(const Multiples& multiples, int further) const;
  /// The first of the listed times that is more than `margin` ahead, or else the list's end.
  std::vector<double>::const_iterator next_listed(double margin) const;

  TimeSettings settings_;
  std::vector<Multiples> periods_;  ///< steps land on all of these
  std::vector<double> listed_;      ///< and on these times, which ascend
  std::optional<double> stop_, remap_, break_;
  Index step_ = 0;
  double time_ = settings_.start.value_or(0);
  /// What rounding has lost from `time_`. Without it a million equal steps would miss the end.
  double time_residue_ = 0;
  double dt_ = std::numeric_limits<double>::quiet_NaN();
  double first_dt_ = 0;  ///< the first adaptive step, which sets the default of time.min_dt
};

}  // namespace whorl
