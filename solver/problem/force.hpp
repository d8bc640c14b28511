// Describes a force to the solver, and declares what the solver reports about it.
#pragma once

#include <functional>
#include <variant>
#include <vector>

#include "physics/flows.hpp"
#include "physics/forces.hpp"
#include "physics/linear_forces.hpp"

namespace whorl {

/// The step number and time of a run, between two steps.
struct Instant {
  Index step = 0;
  double time = 0;
  /// Whether the run has taken a stiff step. From then on, random forces account for the decay
  /// within a step, even in a step that is shortened and therefore taken by rk4.
  bool is_stiff = false;
};

/// A force that is a fixed pattern in space times a function of time, the envelope.
struct Pattern {
  /// This rank's non-zero modes, in the order in which the state stores them. A scalar's amplitude
  /// is held in the x component.
  std::vector<Wave> waves;
  std::function<double(double time)> envelope;
  double factor = 1;  ///< a constant that multiplies the envelope
};

struct Force {
  int field;  ///< the forced field's number in the EquationDescription
  std::variant<Pattern, ConstantPower, Stochastic, LinearForcing, Nudging> law;
};

/// The sizes that determine how much memory a run's forces need. A table is one component's array
/// on the smallest box of modes that holds all the forced ones.
struct ForceSize {
  Vec3<double> reach{};         ///< no forced mode has a larger |k_i|
  int tables = 0;               ///< the number of tables, not counting the sum of the forces
  int full_patterns = 0;        ///< how many patterns may have a wave for every mode of the box
  bool has_references = false;  ///< whether fields are read while the tables are held
};

/// Returns how many tables a random force needs on a field of `components` components. An
/// Ornstein-Uhlenbeck force stores its state and then its mean over the step. The last table of any
/// random force holds the field's decay rates.
inline int table_count(const Stochastic& law, int components) {
  return (law.is_white() ? 0 : 2 * components) + 1;
}

/// The change that forces have made to one field's energy at the end of a step.
struct KickWork {
  double injected = 0;
  double dissipated = 0;  ///< the part of `injected` that has decayed by the end of the step
  /// Equal to `injected`, except that a force with an interval counts as power times dt in every
  /// step, rather than all at once when it kicks.
  double kicked = 0;
};

/// The solver's report on one force, from `Solver::set_forces`.
struct ForceReport {
  /// The first component of `Solver::force_tables` that holds the force's pattern, its steady
  /// reference, or the state of its Ornstein-Uhlenbeck process.
  int first_table = 0;
  double band_energy = 0;  ///< the field's energy in the forced band
};

}  // namespace whorl
