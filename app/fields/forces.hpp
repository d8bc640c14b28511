// The kinds of forcing, and how a run hands them to its solver.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "app/fields/terms.hpp"
#include "app/job.hpp"
#include "app/time/clock.hpp"
#include "app/time/force_limit.hpp"
#include "io/checkpoint/checkpoint.hpp"

namespace whorl {

/// A kind of initial field, as a force.
template <class Shape>
struct Enveloped : Shape {
  std::optional<std::vector<std::string>> envelope;

  void keys(auto& deck) {
    Shape::keys(deck);
    deck.if_given(envelope, "envelope", "a factor on the force", Formulas{1, {"t"}});
  }
};

using ForceTerm = std::variant<Enveloped<TaylorGreen>, Enveloped<Abc>, Enveloped<FormulaField>,
                               Enveloped<FileField>, ConstantPower, Stochastic, NoField>;

/// By field.
using Forces = std::map<std::string, std::vector<ForceTerm>>;

/// What a formula or a file holds is not known until it is sampled. It counts as having every mode
/// if `at_worst`, and otherwise as having the mean alone.
ForceSize size_of(const Problem& problem, const Forces& forces, bool at_worst);

/// The files that `set_forces` would read, each once it is known to have what is wanted of it.
/// Throws BadInput if one has not.
std::vector<Path> checked_force_files(const Problem& problem, const Forces& forces,
                                      const Checkpoint* checkpoint);

/// What a run must know of the forces that its solver has.
struct ActiveForces {
  std::vector<StoredField> stored;  ///< what later checkpoints must hold
  std::vector<ForceStrength> strengths;
};

/// Takes from `checkpoint`, if that is given, what it has of a force that is unchanged: a pattern
/// that came from a file, or the state of a random process. Collective. Throws BadInput if a force
/// cannot work.
ActiveForces set_forces(Job& job, const Problem& problem, const Forces& forces,
                        const Checkpoint* checkpoint, Instant now, const TimeSettings& time,
                        Solver& solver);

}  // namespace whorl
