// This file lists a deck's forces, and names the datasets in which checkpoints store them.
#pragma once

#include <string>
#include <vector>

#include "app/fields/saved_forces.hpp"
#include "app/fields/terms.hpp"
#include "app/settings/field_kinds.hpp"
#include "app/time/force_limit.hpp"
#include "solver/problem/problem.hpp"

namespace whorl {

/// One term of [forcing], with the field that it acts on.
struct FieldForce {
  int field;
  FieldDescription description;
  const ForceTerm* term;
  /// The names of its components in a checkpoint. Empty if the deck alone determines the force.
  std::vector<std::string> datasets;

  std::string key() const { return "forcing." + description.name; }
  bool is_in(const SavedForces& saved) const {
    return !datasets.empty() && saved.has(datasets.front());
  }
  /// Adds the field that is in `saved` to the target. Collective.
  void add_saved(Log& log, const SavedForces& saved, const Target& target) const;
  /// Whether it nudges towards a run, of which a checkpoint holds nothing. Collective.
  bool follows_a_run(const Communicator& ranks, const SavedForces& saved) const;
  ForceStrength::Effect effect() const;
};

/// Lists every term but those of kind "none", in the order of the fields.
std::vector<FieldForce> list_forces(const Problem& problem, const Forces& forces);

}  // namespace whorl
