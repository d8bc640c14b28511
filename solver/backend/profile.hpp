// Times the phases of a step, for the table at the end of a run and for `whorl bench`.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "core/stopwatch.hpp"
#include "solver/backend/backend.hpp"

namespace whorl {

enum class Phase { z_transform, y_transform, product, transpose, fused_update, update, forcing };

/// The name of each Phase in the log and in bench's output. The names are released, so they stay.
inline constexpr std::array<std::string_view, 7> phase_names{
    "outer passes (z)", "middle passes (y)",        "inner passes (x), products",
    "exchanges",        "outer passes (z), update", "update",
    "forcing"};

/// Adds up the time spent in each phase. Timing a phase means waiting for the device, which slows a
/// GPU down, so phases are timed only while sampling is on.
class Profile {
 public:
  using ByPhase = std::array<double, phase_names.size()>;

  explicit Profile(Backend& backend) : backend_(&backend) {}

  void set_sampling(bool sampling) { sampling_ = sampling; }
  const ByPhase& seconds() const { return seconds_; }

  template <class Action>
  void time(Phase phase, const Action& action) {
    if (!sampling_) return action();
    seconds_.at(static_cast<std::size_t>(phase)) += timed([&] {
      action();
      backend_->synchronize();
    });
  }

 private:
  Backend* backend_;
  bool sampling_ = false;
  ByPhase seconds_{};
};

}  // namespace whorl
