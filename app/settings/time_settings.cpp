#include "app/settings/time_settings.hpp"

#include <algorithm>
#include <cmath>

#include "app/settings/setting_codecs.hpp"

namespace whorl {
namespace {

bool can_land_on_multiples(const TimeSettings& time, double period) {
  const double largest = std::max(std::abs(time.start.value_or(0)), std::abs(time.end.value_or(0)));
  return period >= time.min_dt.value_or(0) && period * 1e15 >= largest;
}

/// The end must not come before the start, and the time must have digits left for a step.
void check_time_span(const Section& section, const TimeSettings& time) {
  const double start = time.start.value_or(0);
  if (time.end && *time.end < start) {
    section.blame("end",
                  fmt::format("time.end must be at least {}, not {}: it is the time to finish "
                              "at, and the run begins at time.start",
                              start, *time.end));
  }
  const double step = time.dt.value_or(time.max_dt);
  if (step > 0 && std::abs(start) > 1e12 * step) {
    section.blame("start", fmt::format("time.start must be within 1e12 steps of 0, or round-off "
                                       "would swamp a step of time.{} = {}",
                                       time.dt ? "dt" : "max_dt", step));
  }
  if (time.align && !can_land_on_multiples(time, *time.align)) {
    section.blame("align",
                  "time.align must not be below time.min_dt, or 1e-15 of time.end or time.start");
  }
}

}  // namespace

void read_time(const Section& section, TimeSettings& time, Scheme& scheme) {
  section.if_given(time.start, "start",
                   "the time of the initial fields, at most end; 0 if not given");
  section.if_given(time.end, "end", "the time to finish at, unless steps is given")
      .required_if(!section.has("steps"));
  section.if_given(time.steps, "steps", "the step number to finish at, if that comes first")
      .at_least(0);

  const bool overruled = section.overrides("cfl") && !section.overrides("dt");
  const bool fixed = section.has("dt") && !overruled;
  section.only_if(!overruled, "cfl", "")
      .if_given(time.dt, "dt", "a fixed step, in place of cfl")
      .above(0);

  const Section adaptive = section.only_if(!fixed, "dt", "no dt");
  adaptive.optional(time.cfl, "cfl", "the step is cfl / max sum_i (|u_i| + |B_i|) / dx_i").above(0);
  adaptive.optional(time.max_dt, "max_dt", "the longest adaptive step").above(0);
  adaptive
      .if_given(
          time.min_dt, "min_dt",
          "a flow that needs a shorter step has blown up; a millionth of the first if not given")
      .at_least(0);
  if (time.min_dt > time.max_dt) {
    section.blame("min_dt", "time.min_dt must not be above time.max_dt");
  }

  section.if_given(time.align, "align", "shorten steps so as to land on multiples of this time")
      .above(0);
  check_time_span(section, time);
  section.optional(
      scheme, "scheme",
      "auto takes rk4, but etdrk4 for a step in which a decay rate times dt exceeds "
      "1.5; rk3 needs less memory",
      named_choice(std::array{Scheme::automatic, Scheme::rk4, Scheme::rk3, Scheme::etdrk4}));
}

void add_force_intervals(Reading& reading, const Forces& forces, TimeSettings& time) {
  for (const auto& [field, terms] : forces) {
    for (const ForceTerm& term : terms) {
      const auto* law = std::get_if<Stochastic>(&term);
      if (law == nullptr || law->interval <= 0) continue;
      time.force_intervals.push_back(law->interval);
      const std::string key = "forcing." + field + ".interval";
      if (!can_land_on_multiples(time, law->interval)) {
        reading.blame(key,
                      key + " must not be below time.min_dt, or 1e-15 of time.end or time.start");
      } else if (time.dt > law->interval) {
        reading.notices.push_back(fmt::format(
            "steps land on the multiples of {}, so no step is longer than {}, though time.dt is {}",
            key, law->interval, *time.dt));
      }
    }
  }
}

}  // namespace whorl
