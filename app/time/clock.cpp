#include "app/time/clock.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

namespace whorl {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

/// A remainder of less than this much of a step counts as arrived.
constexpr double negligible = 1e-9;

/// Unless the deck says otherwise, a step that has shrunk by this much will never recover.
constexpr double default_min_dt_ratio = 1e-6;

}  // namespace

Clock::Clock(TimeSettings settings, double wave_frequency) : settings_(std::move(settings)) {
  constexpr double radians_per_step = 0.2;
  settings_.max_dt = std::min(settings_.max_dt, radians_per_step / wave_frequency);
  for (const double interval : settings_.force_intervals) periods_.push_back({interval});
  if (settings_.align) periods_.push_back({*settings_.align});
  if (const std::optional<OutputTimes>& outputs = settings_.output_times) {
    periods_.insert(periods_.end(), outputs->multiples.begin(), outputs->multiples.end());
    listed_.assign(outputs->listed.begin(), outputs->listed.end());
  }
}

double Clock::remaining() const { return settings_.end ? until(*settings_.end) : never; }

double Clock::slack(double dt) const {
  // A run that starts at a negative time brings the round-off of that time with it to t = 0.
  const double magnitude = std::max(std::abs(time_), -settings_.start.value_or(0));
  return negligible * dt + magnitude * std::numeric_limits<double>::epsilon();
}

bool Clock::has_arrived() const { return settings_.end && has_reached(*settings_.end); }

double Clock::multiple(const Multiples& multiples, int further) const {
  const auto [period, first, last] = multiples;
  const double product = std::clamp(std::round(time_ / period) + further, first, last) * period;
  // The user who asks for multiples of 0.1 means 0.3, and 3 * 0.1 is not that.
  const double decimal = std::strtod(fmt::format("{:.15g}", product).c_str(), nullptr);
  const double round_off = std::abs(product) * std::numeric_limits<double>::epsilon();
  return std::abs(decimal - product) <= round_off ? decimal : product;
}

std::vector<double>::const_iterator Clock::next_listed(double margin) const {
  return std::ranges::partition_point(listed_, [&](double time) { return until(time) <= margin; });
}

void Clock::land_on(double time) {
  time_ = time;
  time_residue_ = 0;
}

void Clock::jump_to(Index step, double time) {
  step_ = step;
  dt_ = std::numeric_limits<double>::quiet_NaN();
  land_on(time);
}

bool Clock::is_finished() const {
  return has_arrived() || (settings_.steps && step_ >= *settings_.steps);
}

double Clock::choose_dt(double crossing_rate, const Shortening& shorten) {
  if (settings_.dt) return fit_to_targets(*settings_.dt);
  const double wanted = std::min(settings_.cfl / crossing_rate, settings_.max_dt);
  require_progress(wanted, settings_.min_dt.value_or(default_min_dt_ratio *
                                                     std::min(first_dt_, settings_.max_dt)));
  // The step is fitted first, because a force's envelope need not be defined past the end.
  const double fitted = fit_to_targets(wanted);
  const double dt = shorten ? shorten(fitted, wanted) : fitted;
  if (dt < fitted) require_progress(dt, 0);
  if (first_dt_ == 0) first_dt_ = dt < fitted ? dt : wanted;
  return dt;
}

void Clock::require_progress(double dt, double least) const {
  if (dt >= least && time_ + dt > time_) return;
  const std::string why = dt < least ? fmt::format("below time.min_dt = {:.3g}", least)
                                     : "too little to move the time on";
  throw blow_up(When::in_step, fmt::format("dt fell to {:.3g}, {}", dt, why));
}

BlowUp Clock::blow_up(When when, const std::string& sign) const {
  const bool in_step = when == When::in_step;
  return BlowUp("the run blew up {} step {}, at t = {:.6g}: {}; {}", in_step ? "in" : "by",
                step_ + (in_step ? 1 : 0), time_, sign,
                is_adaptive() ? "try a smaller time.cfl, more viscosity or a finer grid"
                              : "try a smaller time.dt, or let the step adapt with time.cfl=0.5");
}

/// The targets are the end, the times that `align` gives, the multiples of the forces'
/// intervals, the remap and the break.
double Clock::fit_to_targets(double dt) const {
  double gap = never;
  double least = 0;
  for (const Multiples& multiples : periods_) {
    const double own_least = slack(std::min(dt, multiples.period));
    double own_gap = until(multiple(multiples, 0));
    if (own_gap <= own_least) own_gap = until(multiple(multiples, 1));
    if (own_gap > own_least) gap = std::min(gap, own_gap);
    least = std::max(least, own_least);
  }
  if (const auto next = next_listed(slack(dt)); next != listed_.end()) {
    gap = std::min(gap, until(*next));
    least = std::max(least, slack(dt));
  }
  if (remap_ && until(*remap_) > slack(dt)) {
    gap = std::min(gap, until(*remap_));
    least = std::max(least, slack(dt));
  }
  if (break_) {
    gap = std::min(gap, until(*break_));
    least = std::max(least, slack(dt));
  }
  // Two equal steps are better than a full one and a tiny one, whose dt every output would report.
  const bool leaves_sliver = gap > dt + least && gap < 1.25 * dt;
  const double room =
      std::min({remaining(), stop_ ? until(*stop_) : never, gap / (leaves_sliver ? 2 : 1)});
  return room < dt * (1 - negligible) ? room : dt;
}

void Clock::advance(double dt) {
  ++step_;
  dt_ = dt;
  const double increment = dt + time_residue_;  // Kahan's summation
  const double sum = time_ + increment;
  time_residue_ = increment - (sum - time_);
  time_ = sum;
  if (remap_ && std::abs(until(*remap_)) <= slack(dt)) land_on(*remap_);
  for (const Multiples& multiples : periods_) {
    const double nearest = multiple(multiples, 0);
    if (std::abs(until(nearest)) <= slack(dt)) land_on(nearest);
  }
  if (const auto next = next_listed(slack(dt)); next != listed_.begin()) {
    if (const double latest = *std::prev(next); until(latest) >= -slack(dt)) land_on(latest);
  }
  if (stop_ && has_reached(*stop_)) land_on(*stop_);
  if (settings_.end && has_arrived()) land_on(*settings_.end);
}

double Clock::steps_left() const {
  if (is_finished()) return 0;
  return std::min(remaining() / dt_,
                  settings_.steps ? static_cast<double>(*settings_.steps - step_) : never);
}

void Clock::save(CheckpointHeader& header) const {
  header.step = step_;
  header.time = time_;
  header.carried.insert({{"dt", dt_}, {"first_dt", first_dt_}, {"time_residue", time_residue_}});
}

void Clock::restore(const CheckpointHeader& header) {
  step_ = header.step;
  time_ = header.time;
  dt_ = header.carried_or_zero("dt");
  first_dt_ = header.carried_or_zero("first_dt");
  time_residue_ = header.carried_or_zero("time_residue");
}

}  // namespace whorl
