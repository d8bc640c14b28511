// This file counts the remaps of a sheared box, and carries that count through checkpoints.
#include "app/time/shear_cycle.hpp"

#include <cmath>

#include "core/error.hpp"

namespace whorl {

void ShearCycle::start(double time, double strain) {
  if (strain != 0 && !grid_.is_sheared()) {
    throw BadInput("physics.shear cannot be 0, because the box leans over by a strain of {:.6g}",
                   strain);
  }
  origin_ = grid_.is_sheared() ? time - strain / grid_.shear : 0;
  remaps_ = 0;
}

void ShearCycle::restore(double time, const std::map<std::string, double>& carried) {
  if (!carried.contains("strain")) return start(time, 0);
  check_may_go_on(time, carried);
  const double stored = carried.at("strain");
  if (carried.contains("shear_origin") && carried.contains("remaps")) {
    origin_ = carried.at("shear_origin");
    remaps_ = carried.at("remaps");
  }
  const bool is_same_shear = carried.contains("shear") && carried.at("shear") == grid_.shear;
  if (!is_same_shear || strain(time) != stored) start(time, stored);
}

/// The time is given with all its digits, because a rounded one would miss the upright box.
void ShearCycle::check_may_go_on(double time, const std::map<std::string, double>& carried) const {
  if (grid_.is_sheared() || !carried.contains("shear") || carried.at("shear") == 0) return;
  Grid sheared = grid_;
  sheared.shear = carried.at("shear");
  ShearCycle before(sheared);
  before.restore(time, carried);
  if (before.strain(time) == 0) return;
  const double upright = before.upright_time();
  throw BadInput(
      "physics.shear cannot be 0, because the box leans over by a strain of {:.6g}; first go on "
      "with the shear until the box is upright, which is next at time.end={}",
      before.strain(time), upright > time ? upright : upright + before.period());
}

void ShearCycle::save(double time, std::map<std::string, double>& carried) const {
  if (!grid_.is_sheared()) return;
  carried.insert({{"strain", strain(time)},
                  {"shear", grid_.shear},
                  {"shear_origin", origin_},
                  {"remaps", remaps_}});
}

/// A box that is upright but for round-off counts as upright, so that its fields are periodic.
double ShearCycle::strain(double time) const {
  if (!grid_.is_sheared()) return 0;
  const double strain = grid_.shear * (time - upright_time());
  return std::abs(strain) > 1e-11 * grid_.largest_strain() ? strain : 0;
}

std::optional<double> ShearCycle::next_remap() const {
  return grid_.is_sheared() ? std::optional(upright_time() + period() / 2) : std::nullopt;
}

double ShearCycle::period() const { return 2 * grid_.largest_strain() / std::abs(grid_.shear); }

}  // namespace whorl
