// This file shortens an adaptive step in the two cases where it must resolve a fast decay, although
// etdrk4 integrates the decay itself exactly. Neither case shortens a step that is not stiff.
//
// 1. A stiff field may start far above the level at which it is driven. It then relaxes within a
//    small part of a step, but the step's first stage would let it drive slower modes for dt / 6.
//    So the steps begin as short as the relaxation, and grow with the time since it began.
// 2. A constant-power force grows without bound as the energy in its band falls, so no step may let
//    that energy collapse.
//
// It also keeps a stiff step short enough for etdrk4 to follow the rates that a mean shear changes.
#pragma once

#include <limits>
#include <map>
#include <string>

#include "core/columns.hpp"
#include "solver/stepping/solver.hpp"

namespace whorl {

class StiffStepLimit {
 public:
  StiffStepLimit(const Problem& problem, Solver& solver);

  /// To be called when the fields or the equations are new. `row` is that of the series at `time`,
  /// and `mean_energies` are those of the fields' means, which do not decay.
  void begin_relaxation(double time, const Columns& row, const std::vector<double>& mean_energies);

  /// The longest step up to `dt` that may be taken at `time`. Collective.
  double shorten(double time, double dt) const;

  /// The longest step that suits a mean shear, which may be infinite.
  double longest_under_shear() const { return longest_under_shear_; }

  void save(std::map<std::string, double>& carried) const;
  void restore(const std::map<std::string, double>& carried);

 private:
  Solver& solver_;
  std::vector<FieldDescription> fields_;
  double fastest_decay_ = 0;  ///< 0 under rk4 and rk3, which keep their steps and warn instead
  double longest_under_shear_ = std::numeric_limits<double>::infinity();
  double relaxation_start_ = 0;
  double relaxation_rate_ = 0;
};

}  // namespace whorl
