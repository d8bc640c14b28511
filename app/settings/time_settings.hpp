// This file declares the deck's [time] table.
#pragma once

#include <optional>
#include <vector>

#include "app/settings/field_kinds.hpp"
#include "io/deck/keys.hpp"
#include "solver/problem/schemes.hpp"

namespace whorl {

struct TimeSettings {
  std::optional<double> end;
  std::optional<Index> steps;
  std::optional<double> dt;  ///< without it, cfl, max_dt and min_dt govern an adaptive step
  double cfl = 0.5;
  double max_dt = 0.1;
  std::optional<double> min_dt;
  std::optional<double> align{};
  std::optional<double> start{};          ///< the time of the initial fields; 0 if not given
  std::vector<double> force_intervals{};  ///< steps land on their multiples, as for `align`
};

void read_time(const Section& section, TimeSettings& time, Scheme& scheme);

/// Makes steps land on the multiples of each stochastic force's interval, as on those of
/// time.align.
void add_force_intervals(Reading& reading, const Forces& forces, TimeSettings& time);

}  // namespace whorl
