// Times the phases of a step, for the table at the end of a run and for `whorl bench`.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

#include "core/stopwatch.hpp"
#include "solver/backend/backend.hpp"

namespace whorl {

enum class Phase {
  z_transform,
  y_transform,
  product,
  planes,
  transpose,
  fused_update,
  update,
  forcing,
  particles
};

/// The name of each Phase in the log and in bench's output. The names are released, so they stay.
inline constexpr std::array<std::string_view, 9> phase_names{"outer passes (z)",
                                                             "middle passes (y)",
                                                             "inner passes (x), products",
                                                             "planes (y, x), products",
                                                             "exchanges",
                                                             "outer passes (z), update",
                                                             "update",
                                                             "forcing",
                                                             "particles"};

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
    of(phase) += timed([&] {
      action();
      backend_->synchronize();
    });
  }

  /// Moves the time of `Phase::planes` to the two phases that it is made of.
  void split_planes(double share_along_x) {
    const double seconds = std::exchange(of(Phase::planes), 0);
    of(Phase::product) += share_along_x * seconds;
    of(Phase::y_transform) += (1 - share_along_x) * seconds;
  }

 private:
  double& of(Phase phase) { return seconds_.at(static_cast<std::size_t>(phase)); }

  Backend* backend_;
  bool sampling_ = false;
  ByPhase seconds_{};
};

}  // namespace whorl
