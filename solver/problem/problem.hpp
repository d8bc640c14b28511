// Describes what a solver is asked to solve: the grid, the equations, the scheme and the precision.
#pragma once

#include <algorithm>
#include <vector>

#include "core/grid.hpp"
#include "core/precision.hpp"
#include "physics/equations.hpp"
#include "solver/problem/deck_equations.hpp"
#include "solver/problem/diagnostic_plan.hpp"
#include "solver/problem/force.hpp"
#include "solver/problem/particle_law.hpp"
#include "solver/problem/schemes.hpp"

namespace whorl {

struct Problem {
  Grid grid;
  Equations equations;
  Scheme scheme = Scheme::automatic;
  Precision precision = Precision::float64;
  std::vector<NamedScalar> scalars{};
  /// Null unless the deck has equations of its own. They then give the rate of every field.
  std::shared_ptr<const DeckEquations> deck{};
  /// Null unless an output is given as a formula. The solver makes room for it.
  std::shared_ptr<const DiagnosticPlan> diagnostics{};

  // The remaining members say what the memory estimate must allow for.
  bool needs_real_space = false;  ///< whether any output is computed in real space
  bool needs_pressure = false;    ///< whether the pressure is among them
  bool is_sampled = false;        ///< whether a field or a force is given in real space
  ForceSize forces{};             ///< the sizes of the forces' tables
  std::vector<ParticleLaw> particles{};
};

inline EquationDescription describe_equations(const Problem& problem) {
  EquationDescription description = problem.deck && problem.deck->is_custom()
                                        ? with_scalars({"custom"}, problem.scalars)
                                        : describe_equations(problem.equations, problem.scalars);
  if (problem.deck) problem.deck->describe(description, problem.needs_pressure);
  description.wave_frequency = std::max(description.wave_frequency, fabs(problem.grid.shear));
  return description;
}

/// The weights of rk3's three stages cannot cancel the aliases that `phase-shift` leaves in each.
constexpr bool can_dealias(Scheme scheme, Truncation truncation) {
  return scheme != Scheme::rk3 || truncation != Truncation::phase_shift;
}

/// Returns how many components a solver stores: the scheme's registers, of which the state is the
/// first, and with phase shifts the room for one evaluation of the products. Under `phase-shift`
/// only the outputs need that, between steps, so it overlaps the other registers. The pressure
/// takes one component more.
inline int stored_components(const Problem& problem) {
  const EquationDescription equations = describe_equations(problem);
  const auto state = static_cast<int>(equations.components.size());
  const int products = std::max(equations.n_inputs, equations.n_products);
  int count = register_count(problem.scheme) * state;
  if (problem.grid.truncation == Truncation::phase_shift_exact) count += products;
  if (problem.grid.truncation == Truncation::phase_shift) {
    count = std::max(count, state + products + 1);
  }
  return std::max(count, problem.diagnostics ? state + problem.diagnostics->room().scratch : 0);
}

/// Returns the memory that a solver has for measurements between steps.
inline Room idle_room(const Problem& problem) {
  const EquationDescription equations = describe_equations(problem);
  const Room of_steps{equations.n_inputs, equations.n_products,
                      stored_components(problem) - static_cast<int>(equations.components.size())};
  return problem.diagnostics ? of_steps | problem.diagnostics->room() : of_steps;
}

}  // namespace whorl
