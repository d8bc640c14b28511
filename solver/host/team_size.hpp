// Shrinks the team of threads while other programs use its cores.
//
// OpenMP's threads spin while they wait for one another. If two programs have a thread on every
// core, each loop may then wait a whole time slice for a thread that is not running, and both
// programs become many times slower. OpenMP reads OMP_WAIT_POLICY before `main` begins, so whorl
// cannot turn the spinning off. It times its loops instead. No result depends on those times: a
// smaller team does the same ranges of work, and each of its threads takes several.
#pragma once

#include <algorithm>

#include "core/portable.hpp"

namespace whorl::host {

/// All times are in seconds.
class TeamSize {
 public:
  /// Returns how many threads should run the next loop of `workers` ranges.
  int choose(int workers, double now) {
    if (halvings_ > 0 && now >= changed_at_ + pause_) {
      --halvings_;
      changed_at_ = grown_at_ = now;
      elapsed_ = busy_ = 0;
    }
    return ceil_div(workers, 1 << halvings_);
  }

  /// Notes that a loop on several threads took `elapsed`, of which its busiest thread worked for
  /// `busy`. If most of the time goes to waiting, half as many threads are faster.
  void record(double elapsed, double busy, double now) {
    elapsed_ += elapsed;
    busy_ += busy;
    if (elapsed_ < sample_time) return;
    if (elapsed_ > 2 * busy_) {
      ++halvings_;
      changed_at_ = now;
      const bool has_just_grown = now - grown_at_ < 4 * elapsed_;
      pause_ = has_just_grown ? std::min(2 * pause_, longest_pause) : shortest_pause;
    }
    elapsed_ = busy_ = 0;
  }

 private:
  /// The time in loops that one verdict rests on. It is many time slices, so that a single
  /// interruption changes nothing.
  static constexpr double sample_time = 0.05;
  /// A larger team is tried after a pause, which doubles whenever that attempt fails.
  static constexpr double shortest_pause = 0.1, longest_pause = 3.2;

  int halvings_ = 0;
  double elapsed_ = 0, busy_ = 0;
  double pause_ = shortest_pause;
  double changed_at_ = 0, grown_at_ = -1e9;
};

}  // namespace whorl::host
