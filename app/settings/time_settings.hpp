// This file declares the deck's [time] table.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "app/settings/field_kinds.hpp"
#include "io/deck/schedule.hpp"
#include "solver/problem/schemes.hpp"

namespace whorl {

/// The times at which outputs are due, as far as the deck alone tells them.
struct OutputTimes {
  std::set<Multiples> multiples{};
  std::set<double> listed{};

  bool operator==(const OutputTimes&) const = default;
};

struct TimeSettings {
  std::optional<double> end;
  std::optional<Index> steps;
  std::optional<double> dt;  ///< without it, cfl, max_dt and min_dt govern an adaptive step
  double cfl = 0.5;
  double max_dt = 0.1;
  std::optional<double> min_dt;
  std::optional<double> align{};
  std::optional<double> start{};              ///< the time of the initial fields; 0 if not given
  std::vector<double> force_intervals{};      ///< steps land on their multiples, as for `align`
  std::optional<OutputTimes> output_times{};  ///< steps land on these, with time.align = "outputs"
};

void read_time(const Section& section, TimeSettings& time, Scheme& scheme);

/// Makes steps land on the multiples of each stochastic force's interval, as on those of
/// time.align.
void add_force_intervals(Reading& reading, const Forces& forces, TimeSettings& time);

/// Returns a fixed step times the rates of one field's linear forcing and nudging, or else 0.
double e_folds_of_forces(const std::vector<ForceTerm>& terms, const TimeSettings& time);

/// Refuses a fixed step that is far too long for those rates.
void check_force_rates(Reading& reading, const Forces& forces, const TimeSettings& time);

/// Notes the outputs' times that lie outside the run. With time.align = "outputs", it also makes
/// steps land on those times.
void add_output_times(Reading& reading, const std::vector<Schedule>& schedules, TimeSettings& time);

}  // namespace whorl
