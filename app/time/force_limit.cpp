#include "app/time/force_limit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace whorl {
namespace {

/// No step is short enough to resolve a jump in an envelope, so the halving ends at this share of
/// the usual step.
constexpr double share_for_a_jump = 1e-3;

/// An envelope at the start, the middle and the end of a step, which is all that the stages see.
class EnvelopeSamples {
 public:
  EnvelopeSamples(const ForceStrength& strength, double time, double dt)
      : at_([&strength, time, dt](double share) { return strength.envelope(time + share * dt); }) {}

  double peak() const { return std::max({std::abs(start_), std::abs(middle_), std::abs(end_)}); }

  /// Whether the parabola through the three samples also matches the envelope between them. It is
  /// tested at irrational fractions of the step, so that no round period can alias. A sine passes
  /// if it advances by about half a radian in a step, or by more near its crests.
  bool is_resolved() const {
    constexpr double tolerance = 1e-3;
    constexpr double faint = 1e-6;  // so that the far tails of a pulse cost nothing
    return std::ranges::all_of(Array<double, 2>{1 / (1 + pi), 1 / std::sqrt(2)}, [&](double s) {
      const double parabola =
          start_ * (1 - s) * (1 - 2 * s) + middle_ * 4 * s * (1 - s) + end_ * s * (2 * s - 1);
      return std::abs(at_(s) - parabola) <= tolerance * std::max(peak(), faint);
    });
  }

 private:
  std::function<double(double share)> at_;
  double start_ = at_(0), middle_ = at_(0.5), end_ = at_(1);
};

/// Returns the greatest root mean square that a force can give a field of zeros within a step.
double impulse(const ForceStrength& strength, double time, double dt) {
  const double memory = std::max(strength.correlation_time, dt / 2);
  return dt * (strength.rms * EnvelopeSamples(strength, time, dt).peak() +
               std::sqrt(strength.power / memory));
}

}  // namespace

ForceLimit::ForceLimit(std::vector<ForceStrength> strengths, const Grid& grid, double cfl)
    : strengths_(std::move(strengths)),
      cells_per_length_(dot(grid.cells_per_length(), Vec3<double>{1, 1, 1})),
      cfl_(cfl) {}

double ForceLimit::cells_crossed(double time, double dt) const {
  double speed = 0;
  for (const ForceStrength& strength : strengths_) {
    if (strength.effect == ForceStrength::Effect::none) continue;
    speed += impulse(strength, time, dt) *
             (strength.effect == ForceStrength::Effect::speed ? 1 : dt / 2);
  }
  return speed * dt * cells_per_length_;
}

double ForceLimit::shorten(double time, double dt, double usual) const {
  while (cells_crossed(time, dt) > cfl_) {
    dt /= 2;
    usual = dt;
  }

  const auto is_followed = [&](const ForceStrength& strength) {
    return strength.rms == 0 || EnvelopeSamples(strength, time, dt).is_resolved();
  };
  while (dt > usual * share_for_a_jump && !std::ranges::all_of(strengths_, is_followed)) dt /= 2;
  return dt;
}

}  // namespace whorl
