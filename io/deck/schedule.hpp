// A Schedule says when an output is written: at a cadence or at listed times, within a window of
// time. It holds the keys `every`, `times`, `start` and `stop`.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "io/deck/cadence.hpp"
#include "io/deck/keys.hpp"

namespace whorl {

/// The times n * period, for the whole numbers n from `first` to `last`.
struct Multiples {
  double period = 0;
  double first = -std::numeric_limits<double>::infinity();
  double last = std::numeric_limits<double>::infinity();

  auto operator<=>(const Multiples&) const = default;
};

/// No answer depends on stored state, so a restart neither repeats an output nor leaves a gap.
struct Schedule {
  static constexpr std::size_t most_times = 4096;

  Cadence every{};
  std::vector<double> times{};  ///< in place of `every`; ascending, and within the window
  std::optional<double> start{}, stop{};
  std::string table{};  ///< the deck's table that has the keys, such as "output.series"

  bool is_on() const { return every.is_on() || !times.empty(); }

  /// Returns whether the step from `before` to `now` makes the output due. That may be the first
  /// step after `stop`, if a time in the window is reached only then.
  bool is_due(const Moment& before, const Moment& now) const;
  /// Returns whether an output that has written nothing yet is written as a launch begins.
  bool is_due_at_launch(const Moment& now) const;
  /// Returns whether the output is written at a run's last step, even if that has not made it due.
  bool is_due_at_end(const Moment& now) const { return every.is_on() && is_in_window(now); }
  /// Returns whether an analysis writes the output for the stored time `now`, which follows the
  /// stored time `before`. Any cadence then stands for all the stored times in the window, and for
  /// the one after `stop` at which a run would have written the window's last multiple.
  bool is_due_in_analysis(const Moment& before, const Moment& now) const;

  /// Returns the multiples that lie in the window, if `every` is a span of simulation time.
  std::optional<Multiples> multiples() const;

 private:
  bool is_in_window(const Moment& now) const;
};

/// Declares and reads the keys PREFIX.every, .times, .start and .stop of a section, or the bare
/// keys if `prefix` is empty. `meaning` is that of `every`, and `usual` is its default.
/// In an analysis, an output is on by default if the deck has its table.
Schedule read_schedule(const Section& section, const std::string& prefix,
                       const std::string& meaning, Cadence usual = {});

}  // namespace whorl
