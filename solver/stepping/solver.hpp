#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/communicator.hpp"
#include "core/streams.hpp"
#include "solver/backend/backend.hpp"
#include "solver/backend/profile.hpp"
#include "solver/diagnostics/diagnostics.hpp"
#include "solver/initial/added_fields.hpp"
#include "solver/problem/problem.hpp"
#include "solver/transpose/transport.hpp"

namespace whorl {

/// What has happened to one field's energy over some time.
struct Budget {
  double dissipated = 0;
  double injected = 0;
  double exchanged = 0;  ///< gained from other fields, or from a mean gradient
  double kicked = 0;     ///< the work of white forces, spread evenly if they kick at intervals
};

/// The outcome of a step, the same on every rank.
struct Step {
  double dt;
  Scheme scheme;  ///< the one that took it, so never `automatic`
  bool finite;
  std::vector<Budget> budgets;  ///< by field
};

/// Box means of one field f at one time.
struct Balance {
  double injection;  ///< by all but white forces
  double exchange;
  double gradient;       ///< <|grad f|^2>
  double tail_gradient;  ///< the part of that beyond 0.8 of the cut-off
  double energy_over_k;  ///< the integral of E(k) / k
};

struct Means {
  std::vector<double> named;  ///< as the EquationDescription names them
  std::vector<Balance> balances;
};

/// Evolves fields that start as zero. All but the accessors are collective.
class Solver {
 public:
  /// Chooses dt, given the peak of the equations' signal rate.
  using StepRule = std::function<double(double signal_rate)>;

  virtual ~Solver() = default;

  /// The fields' components, and after them as many spare ones, which a step overwrites.
  virtual ModeStore& state() = 0;
  virtual Profile& profile() = 0;

  /// Adds real fields to consecutive components.
  virtual Truncated add_samples(int first_component, std::span<const PointSource> sources) = 0;
  /// Likewise, for one field.
  virtual void add_random(int first_component, const RandomModes& law) = 0;
  /// Makes the state real and free of divergence. Returns the energy that each field lost.
  virtual std::vector<double> constrain() = 0;

  /// Replaces all forces. No band may be empty.
  virtual std::vector<ForceReport> set_forces(std::vector<Force> forces, Instant now) = 0;
  /// With the state, all that is live between steps. Null without forces.
  virtual ModeStore* force_tables() = 0;

  /// Only forces care about `now`.
  Step step(double dt, Instant now = {}) {
    return advance([dt](double /*signal_rate*/) { return dt; }, false, now);
  }
  Step adaptive_step(const StepRule& rule, Instant now = {}) { return advance(rule, true, now); }

  virtual Means means(double time) = 0;
  /// The energy of each field. Unlike `means`, it may be called from a StepRule.
  virtual std::vector<double> energies() = 0;
  /// The fastest decay rate of a band that a constant-power force amplifies, or 0. A StepRule may
  /// call this too.
  virtual double decay_of_amplified_bands() = 0;
  virtual Diagnostics& diagnostics() = 0;

 private:
  virtual Step advance(const StepRule& rule, bool needs_rate, Instant now) = 0;
};

std::unique_ptr<Solver> make_solver(Backend& backend, const Communicator& ranks,
                                    const Problem& problem, const Layout& layout,
                                    const Transport& transport = {});

}  // namespace whorl
