#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/communicator.hpp"
#include "core/grid.hpp"
#include "core/streams.hpp"
#include "physics/equations.hpp"
#include "solver/backend.hpp"
#include "solver/force.hpp"
#include "solver/observe/observer.hpp"
#include "solver/profile.hpp"
#include "solver/schemes.hpp"
#include "solver/transport.hpp"

namespace whorl {

struct Problem {
  Grid grid;
  Equations equations;
  Scheme scheme = Scheme::automatic;
  Precision precision = Precision::float64;
  std::vector<NamedScalar> scalars{};
  bool is_viewed = false;   ///< whether to allow memory for outputs in real space
  bool is_sampled = false;  ///< and for a field or a force that is given there
  ForceSize forces{};       ///< and for forces
};

inline Outline outline(const Problem& problem) {
  return outline(problem.equations, problem.scalars);
}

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
  std::vector<double> named;  ///< as the Outline names them
  std::vector<Balance> balances;
};

/// The energy of a term that was added to a field, before and after truncation.
struct Truncated {
  double sampled = 0, retained = 0;
};

/// Modes with random phases, and a modulus that depends on the shell alone.
struct RandomModes {
  Polarisation polarisation;
  Hash key;
  Shells shells;
  int n_shells;
  /// The modulus in each shell, given how many wavevectors it holds.
  std::function<std::vector<double>(const std::vector<double>& counts)> moduli;
  Interval band{};  ///< modes outside it stay as they are, and are not counted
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
  virtual Observer& observer() = 0;

 private:
  virtual Step advance(const StepRule& rule, bool needs_rate, Instant now) = 0;
};

std::unique_ptr<Solver> make_solver(Backend& backend, const Communicator& ranks,
                                    const Problem& problem, const Layout& layout,
                                    const Transport& transport = {});

}  // namespace whorl
