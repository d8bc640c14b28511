// A force, as the solver is told of it.
#pragma once

#include <functional>
#include <variant>
#include <vector>

#include "physics/flows.hpp"
#include "physics/forces.hpp"

namespace whorl {

/// Where a run stands between two steps.
struct Instant {
  Index step = 0;
  double time = 0;
  /// Whether the run has come to a stiff step. From then on, random forces allow for the decay
  /// within a step, also in a step that is cut short and so taken by rk4.
  bool is_stiff = false;
};

/// A fixed pattern times a function of time.
struct Pattern {
  /// This rank's modes that are not zero, in the order of the state. A scalar is held as x.
  std::vector<Wave> waves;
  std::function<double(double time)> envelope;
  double factor = 1;  ///< a constant one besides
};

struct Force {
  int field;  ///< among those of the EquationDescription
  std::variant<Pattern, ConstantPower, Stochastic> law;
};

/// The room that the forces of a run take.
struct ForceSize {
  Vec3<double> reach{};   ///< no forced mode has a larger |k_i|
  int tables = 0;         ///< their components on the box of those modes, besides the sum's
  int full_patterns = 0;  ///< patterns that may have a wave for each of those modes
};

/// The tables of a random force on a field of some components. It has one of the field's decay
/// rates. An Ornstein-Uhlenbeck force first has its state, and its mean over the step.
inline int table_count(const Stochastic& law, int components) {
  return (law.is_white() ? 0 : 2 * components) + 1;
}

/// What the white forces have done to one field's energy in a step.
struct KickWork {
  double injected = 0;
  double dissipated = 0;  ///< the part of that which has decayed by the end of the step
  double spread_out = 0;  ///< `injected`, but with power times dt for a force that has an interval
};

/// What a force finds when it is set.
struct ForceReport {
  /// Where the solver's `force_tables` have its pattern, or the state of its Ornstein-Uhlenbeck
  /// process.
  int first_table = 0;
  double band_energy = 0;
};

}  // namespace whorl
