// This file lists a deck's forces, and names the datasets in which checkpoints store them.
#pragma once

#include <string>
#include <vector>

#include "app/fields/saved_forces.hpp"
#include "app/settings/field_kinds.hpp"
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
};

/// Lists every term but those of kind "none", in the order of the fields.
std::vector<FieldForce> list_forces(const Problem& problem, const Forces& forces);

}  // namespace whorl
