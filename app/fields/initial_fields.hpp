// This file gives a run its first fields, from a checkpoint or the deck, and adds any perturbation.
#pragma once

#include <string>
#include <vector>

#include "app/fields/terms.hpp"
#include "app/job.hpp"
#include "io/checkpoint/checkpoint.hpp"

namespace whorl {

/// Returns the files that `set_initial_fields` would read terms from. Throws BadInput if one of
/// them does not hold what the deck describes, for a box with this strain.
std::vector<Path> checked_input_files(const Problem& problem, const InitialFields& initial,
                                      const Checkpoint* checkpoint, double strain = 0);

/// Takes each field from `checkpoint` if that is given and has it, and otherwise adds up its terms.
/// Logs what truncation and projection have removed. Collective. Throws BadInput if a field is not
/// finite.
void set_initial_fields(Job& job, const Problem& problem, const InitialFields& initial,
                        const Checkpoint* checkpoint, Solver& solver);

/// Adds up the terms of `field`, truncates and projects the sum, and adds it to the field. Other
/// fields keep every bit. Returns the energy of the sum alone. Collective. Throws BadInput if that
/// is not finite.
double add_perturbation(Job& job, const Problem& problem, const FieldDescription& field,
                        std::span<const InitialTerm> terms, Solver& solver);

}  // namespace whorl
