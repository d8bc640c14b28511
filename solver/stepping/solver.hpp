// The solver holds one rank's share of the fields, and steps them in time. It knows nothing of
// decks or files.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/communicator.hpp"
#include "core/streams.hpp"
#include "solver/backend/backend.hpp"
#include "solver/backend/profile.hpp"
#include "solver/backend/scratch_pool.hpp"
#include "solver/diagnostics/diagnostics.hpp"
#include "solver/initial/added_fields.hpp"
#include "solver/initial/bench_field.hpp"
#include "solver/problem/problem.hpp"
#include "solver/stepping/state_memory.hpp"
#include "solver/stepping/step.hpp"
#include "solver/transpose/transport.hpp"

namespace whorl {

/// Box means of one field f at one time.
struct Balance {
  double injection;      ///< the power of all forces except white noise
  double exchange;       ///< the power gained from other fields, or from a mean gradient
  double gradient;       ///< <|grad f|^2>
  double tail_gradient;  ///< the part of `gradient` from modes beyond 0.8 of the cut-off
  double energy_over_k;  ///< the integral of E(k) / k
  double term_power;     ///< the power of a deck's [terms]
  double subgrid;        ///< the rate at which a subgrid model removes energy
  double production;     ///< the power gained from a mean shear
};

struct Means {
  std::vector<double> named;      ///< in the order of EquationDescription::mean_names
  std::vector<Balance> balances;  ///< one for each field
};

/// Evolves the fields, which are zero at first. All methods but the accessors are collective.
class Solver {
 public:
  virtual ~Solver() = default;

  /// The components of the fields, and after them the scratch components.
  virtual ModeStore& state() = 0;
  /// Lends zeroed scratch components of `state()`. No step can be taken until they are returned.
  virtual ScratchComponents borrow_scratch(int count) = 0;
  virtual Profile& profile() = 0;

  /// Transforms fields that are given in real space, and adds them to consecutive components.
  virtual Truncated add_samples(int first_component, std::span<const PointSource> sources) = 0;
  /// Adds a random field to the components of one field.
  virtual void add_random(int first_component, const RandomModes& law) = 0;
  /// Returns the means for `whorl bench` to fill the state and to take its fingerprint.
  virtual BenchField bench_field() = 0;
  /// Makes the state real and free of divergence. Returns the energy that each field lost.
  virtual std::vector<double> constrain() = 0;
  /// Does that for one field, and clears its padding. The other fields keep every bit.
  virtual void constrain_field(const FieldDescription& field) = 0;
  /// Replaces one field with one that is given in real space, and constrains it likewise.
  virtual void set_field(const FieldDescription& field, std::span<const PointSource> sources) = 0;

  /// Replaces all forces. Every forced band must contain at least one mode.
  virtual std::vector<ForceReport> set_forces(std::vector<Force> forces, Instant now) = 0;
  /// Returns the forces' tables, or null if there are no forces. Apart from the state, they are the
  /// only data that carries over from one step to the next.
  virtual ModeStore* force_tables() = 0;
  /// Gives a nudging force its reference at `time`, from consecutive components of `state()`. One
  /// that is not steady interpolates between the last two. Returns the energy in the force's band.
  virtual double push_reference(int force, int first_component, double time) = 0;

  /// Takes one step, as stepper.cpp shows. Only forces, phase shifts and a deck's terms depend on
  /// `now`.
  Step step(double dt, Instant now = {}) {
    return advance([dt](double /*signal_rate*/) { return dt; }, false, now);
  }
  /// Takes one step, whose dt `rule` chooses from the signal rate of the present state.
  Step adaptive_step(const StepRule& rule, Instant now = {}) { return advance(rule, true, now); }

  /// The strain of a sheared box, which is 0 at first, and which every step adds to. Setting it
  /// gives the modes other wavevectors, and leaves their values as they are.
  virtual double strain() const = 0;
  virtual void set_strain(double strain) = 0;
  /// Renumbers the modes of a box that has reached its largest strain, so that it leans as far the
  /// other way. Returns the energy of each field in the modes that this drops.
  virtual std::vector<double> remap() = 0;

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

/// `memory`, if given, must hold zeros, and have room for the problem's `stored_components`.
std::unique_ptr<Solver> make_solver(Backend& backend, const Communicator& ranks,
                                    const Problem& problem, const Layout& layout,
                                    const Transport& transport = {},
                                    std::shared_ptr<StateMemory> memory = nullptr);

}  // namespace whorl
