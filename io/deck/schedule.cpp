// This file reads an output's schedule from a deck, and decides when the output is due.
#include "io/deck/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace whorl {
namespace {

/// How far the sum of a run's steps may be from `target`, and still count as that time.
double round_off(const Moment& now, double target) {
  return 1e-15 * std::max(std::abs(target), std::abs(now.origin));
}

bool has_reached(const Moment& now, double target) {
  return now.time >= target - round_off(now, target);
}

bool has_passed(const Moment& now, double target) {
  return now.time > target + round_off(now, target);
}

/// Returns the first of the ascending `times` that has not been reached.
auto next_of(const std::vector<double>& times, const Moment& now) {
  return std::ranges::partition_point(times, [&](double time) { return has_reached(now, time); });
}

struct TimesCodec {
  static std::string type() { return fmt::format("a list of 1 to {} times", Schedule::most_times); }

  static std::vector<double> read(const Value& value) {
    const auto* list = value.as<Value::List>();
    if (list == nullptr) return {Codec<double>::read(value)};
    if (list->empty() || list->size() > Schedule::most_times) throw Mismatch();
    std::vector<double> times(list->size());
    std::ranges::transform(*list, times.begin(), Codec<double>::read);
    std::ranges::sort(times);
    times.erase(std::ranges::unique(times).begin(), times.end());
    return times;
  }

  static Value write(const std::vector<double>& times) {
    Value::List list;
    for (const double time : times) list.push_back(Codec<double>::write(time));
    return {list};
  }
};

/// Drops the listed times that `start` and `stop` exclude, and says what the window has cost.
void apply_window(const Section& section, Schedule& schedule) {
  const std::size_t n_dropped = std::erase_if(schedule.times, [&](double time) {
    return time < schedule.start.value_or(time) || time > schedule.stop.value_or(time);
  });
  if (n_dropped > 0) {
    section.note(fmt::format("the start and stop of {0} leave out {1} of {0}.times", schedule.table,
                             n_dropped));
  }
  if (section.is_analysis()) return;
  if (const auto multiples = schedule.multiples();
      multiples && multiples->first > multiples->last) {
    section.note(
        fmt::format("no multiple of {}.every lies between its start and stop", schedule.table));
  }
}

}  // namespace

bool Schedule::is_in_window(const Moment& now) const {
  return (!start || has_reached(now, *start)) && (!stop || !has_passed(now, *stop));
}

std::optional<Multiples> Schedule::multiples() const {
  if (every.unit != Cadence::Unit::time) return std::nullopt;
  Multiples multiples{every.every};
  if (start) multiples.first = -every.multiples_in(-*start);
  if (stop) multiples.last = every.multiples_in(*stop);
  return multiples;
}

bool Schedule::is_due(const Moment& before, const Moment& now) const {
  if (!times.empty()) return next_of(times, now) > next_of(times, before);
  if (!every.is_due(before, now)) return false;
  const std::optional<Multiples> window = multiples();
  if (!window) return is_in_window(now);
  return std::max(every.multiples_in(before.time) + 1, window->first) <=
         std::min(every.multiples_in(now.time), window->last);
}

bool Schedule::is_due_at_launch(const Moment& now) const {
  if (!times.empty()) {
    const auto next = next_of(times, now);
    return next != times.begin() && !has_passed(now, *std::prev(next));
  }
  if (!every.is_on() || !is_in_window(now)) return false;
  if (!start || now.step == 0) return true;
  // The run may have been interrupted between `start` and the first output. It then writes only
  // what it would have written without the interruption.
  if (every.unit == Cadence::Unit::steps) return every.is_due(now, now);
  return every.unit == Cadence::Unit::time &&
         every.multiples_in(now.time) == -every.multiples_in(-now.time);
}

bool Schedule::is_due_in_analysis(const Moment& before, const Moment& now) const {
  if (!times.empty()) return is_due(before, now);
  if (is_due_at_end(now)) return true;
  // Stored times may be far apart. One that has reached a later multiple stands for that instead.
  const std::optional<Multiples> window = multiples();
  return window && every.multiples_in(now.time) == window->last && is_due(before, now);
}

Schedule read_schedule(const Section& section, const std::string& prefix,
                       const std::string& meaning, Cadence usual) {
  const auto key = [&](const char* name) { return prefix.empty() ? name : prefix + "." + name; };
  Schedule schedule;
  schedule.table = prefix.empty() ? section.name() : section.name() + "." + prefix;

  // An override of either `every` or `times` drops the deck's value of the other.
  const bool is_overruled = section.overrides(key("every")) && !section.overrides(key("times"));
  const bool has_times = section.has(key("times")) && !is_overruled;
  if (section.is_analysis() && section.applies() && (prefix.empty() || section.has(prefix))) {
    usual = {Cadence::Unit::steps, 1};
  }
  if (!has_times) schedule.every = usual;
  section.only_if(!has_times, key("times"), "").optional(schedule.every, key("every"), meaning);
  std::optional<std::vector<double>> times;
  section.only_if(!is_overruled, key("every"), "")
      .if_given(times, key("times"), "the times at which to write, in place of every",
                TimesCodec{});
  if (times) schedule.times = *times;

  section.if_given(schedule.start, key("start"), "leave out the times before this");
  section.if_given(schedule.stop, key("stop"), "leave out the times after this");
  if (schedule.start && schedule.stop && *schedule.stop < *schedule.start) {
    section.blame(key("stop"), fmt::format("{0}.stop must be at least {0}.start = {1}, not {2}",
                                           schedule.table, *schedule.start, *schedule.stop));
  }
  apply_window(section, schedule);
  return schedule;
}

}  // namespace whorl
