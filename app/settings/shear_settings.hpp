// This file checks that the rest of a deck suits its mean shear.
#pragma once

#include "app/settings/field_kinds.hpp"
#include "formula/system.hpp"
#include "io/deck/keys.hpp"
#include "solver/problem/problem.hpp"

namespace whorl {

/// Blames whatever the shear would tilt without bound, or could not keep periodic.
void check_suits_shear(Reading& reading, const Problem& problem);

/// Blames a force whose pattern the shear would tilt, as far as its keys tell.
void check_force_suits_shear(const Section& table, const ForceTerm& term);

/// Notes each of the deck's terms and rates that is a function of x, which may not fit a sheared
/// box.
void note_rates_along_x(Reading& reading, const formula::System& system);

}  // namespace whorl
