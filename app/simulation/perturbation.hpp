// This file records a perturbation, and keeps the fields that a run had before it.
#pragma once

#include <string>

#include "io/deck/deck.hpp"
#include "io/run/run_directory.hpp"

namespace whorl {

/// The keys under [perturb] on one line, as a checkpoint's history has them. Empty if they add
/// nothing.
std::string describe_perturbation(const Deck& full_deck);

/// Gives the checkpoint of `step` a second name, unperturbed-step-000001200.h5 in the run's
/// directory, so that it outlives being replaced or pruned. Returns that path. For the root alone.
Path keep_unperturbed(const RunDirectory& directory, Index step);

}  // namespace whorl
