// This file limits the step of equations that have a source: a term that does not vanish with the
// fields. The other limits see only the present fields, which such a term can change at any rate.
// So the steps start short, and grow slowly enough for those limits to keep up. They do the same
// after anything else has cut a step, such as a jump of the source in time.
#pragma once

#include <algorithm>
#include <map>
#include <string>

namespace whorl {

class SourceLimit {
 public:
  explicit SourceLimit(bool has_source) : has_source_(has_source) {}

  /// Returns `dt`, or less. `usual` is the step that the CFL condition allows.
  double shorten(double dt, double usual) const {
    return has_source_ ? std::min(dt, longest_ > 0 ? longest_ : first_share * usual) : dt;
  }
  /// `was_cut` says whether any limit has shortened the step, other than to land on a time.
  void after_step(double dt, bool was_cut) {
    longest_ = std::max(growth * dt, was_cut ? 0 : longest_);
  }

  void save(std::map<std::string, double>& carried) const {
    if (has_source_) carried["longest_dt"] = longest_;
  }
  /// Without this call, the steps start short again.
  void restore(const std::map<std::string, double>& carried) {
    longest_ = carried.contains("longest_dt") ? carried.at("longest_dt") : 0;
  }

 private:
  static constexpr double first_share = 1e-3, growth = 1.5;

  bool has_source_;
  double longest_ = 0;  ///< the most that the next step may be, or 0 before the first
};

}  // namespace whorl
