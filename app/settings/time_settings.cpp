#include "app/settings/time_settings.hpp"

#include <algorithm>
#include <cmath>

#include "app/settings/setting_codecs.hpp"

namespace whorl {
namespace {

/// The value of time.align is a period, or else the word "outputs".
struct AlignCodec {
  static std::string type() { return R"(a number above 0, or "outputs")"; }

  static std::optional<double> read(const Value& value) {
    if (read_word(value) == "outputs") return std::nullopt;
    const double period = Codec<double>::read(value);
    if (period <= 0) throw Mismatch();
    return period;
  }

  static Value write(std::optional<double> period) {
    return period ? Codec<double>::write(*period) : Value{std::string("outputs")};
  }
};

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

/// Checks a period on whose multiples steps must land. `key` is the one that gives it.
void check_period(Reading& reading, const TimeSettings& time, const std::string& key,
                  double period) {
  if (!can_land_on_multiples(time, period)) {
    reading.blame(key, key + " must not be below time.min_dt, or 1e-15 of time.end or time.start");
  } else if (time.dt > period) {
    reading.notices.push_back(fmt::format(
        "steps land on the multiples of {}, so no step is longer than {}, though time.dt is {}",
        key, period, *time.dt));
  }
}

void note_times_outside(Reading& reading, const Schedule& schedule, const TimeSettings& time) {
  const double first = time.start.value_or(0);
  const auto note = [&](const std::string& subject, bool is_early) {
    reading.notices.push_back(
        is_early ? fmt::format("{} before the run begins, at t = {}", subject, first)
                 : fmt::format("{} after the run ends, at t = {}", subject, time.end.value()));
  };
  const auto is_early = [&](double t) { return t < first; };
  const auto is_late = [&](double t) { return t > time.end.value_or(t); };
  const auto listed = [&](std::ptrdiff_t count) {
    return fmt::format("{}.times has {}", schedule.table, counted(count, "time"));
  };
  if (const auto n = std::ranges::count_if(schedule.times, is_early)) note(listed(n), true);
  if (const auto n = std::ranges::count_if(schedule.times, is_late)) note(listed(n), false);
  if (schedule.stop && is_early(*schedule.stop)) note(schedule.table + ".stop is", true);
  if (schedule.start && is_late(*schedule.start)) note(schedule.table + ".start is", false);
}

}  // namespace

void read_time(const Section& section, TimeSettings& time, Scheme& scheme) {
  section.if_given(time.start, "start",
                   "the time of the initial fields, at most end; 0 if not given");
  section.if_given(time.end, "end", "the time to finish at, unless steps is given")
      .required_if(!section.has("steps") && section.needs_end());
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

  std::optional<std::optional<double>> align;
  section.if_given(align, "align",
                   "shorten steps so as to land on multiples of this time, or on every output time",
                   AlignCodec{});
  if (align) time.align = *align;
  if (align && !*align) time.output_times = OutputTimes{};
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
      check_period(reading, time, "forcing." + field + ".interval", law->interval);
    }
  }
}

double e_folds_of_forces(const std::vector<ForceTerm>& terms, const TimeSettings& time) {
  double rate = 0;
  for (const ForceTerm& term : terms) {
    if (const auto* law = std::get_if<LinearForcing>(&term)) rate += law->rate;
    if (const auto* law = std::get_if<NudgingTerm>(&term)) rate += law->rate;
  }
  return rate * time.dt.value_or(0);
}

void check_force_rates(Reading& reading, const Forces& forces, const TimeSettings& time) {
  constexpr double most_e_folds = 2;
  for (const auto& [field, terms] : forces) {
    const double e_folds = e_folds_of_forces(terms, time);
    if (e_folds <= most_e_folds) continue;
    reading.blame("time.dt",
                  fmt::format("time.dt times the rate of forcing.{} is {:.3g}, and above {} a step "
                              "cannot follow the force; use a smaller time.dt, or let the step "
                              "adapt with time.cfl=0.5",
                              field, e_folds, most_e_folds));
  }
}

void add_output_times(Reading& reading, const std::vector<Schedule>& schedules,
                      TimeSettings& time) {
  for (const Schedule& schedule : schedules) {
    if (schedule.is_on()) note_times_outside(reading, schedule, time);
    if (!time.output_times) continue;
    time.output_times->listed.insert(schedule.times.begin(), schedule.times.end());
    const std::optional<Multiples> multiples = schedule.multiples();
    if (!multiples || multiples->first > multiples->last) continue;
    check_period(reading, time, schedule.table + ".every", multiples->period);
    time.output_times->multiples.insert(*multiples);
  }
  if (time.output_times == OutputTimes{}) {
    reading.notices.emplace_back(
        R"(time.align = "outputs" has no effect, because no output has times, or a cadence in )"
        "simulation time");
  }
}

}  // namespace whorl
