// This file gives the strain of a sheared box as a function of time, and the times of its remaps.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/grid.hpp"

namespace whorl {

/// The strain grows at the rate of the shear, until the box leans over by half its length. A remap
/// then makes it lean as far the other way. The strain is computed from the time, and not summed
/// over the steps, so remaps do not drift away from the times of outputs.
class ShearCycle {
 public:
  explicit ShearCycle(const Grid& grid) : grid_(grid) {}

  /// Starts the cycle anew, from a box with this strain. Throws BadInput if the strain is not 0 and
  /// there is no shear.
  void start(double time, double strain);
  /// Goes on from a checkpoint, exactly as its own run would have if neither the shear nor the time
  /// has changed.
  void restore(double time, const std::map<std::string, double>& carried);
  /// Throws BadInput if the shear would end there while the box leans over. So does `restore`.
  void check_may_go_on(double time, const std::map<std::string, double>& carried) const;
  void save(double time, std::map<std::string, double>& carried) const;

  double strain(double time) const;
  /// There is none without shear.
  std::optional<double> next_remap() const;
  void count_remap() { ++remaps_; }

 private:
  double period() const;
  /// The time at which the box is upright, between the last remap and the next.
  double upright_time() const { return origin_ + remaps_ * period(); }

  Grid grid_;
  double origin_ = 0;  ///< a time at which the box is upright
  double remaps_ = 0;  ///< since then
};

}  // namespace whorl
