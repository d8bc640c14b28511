// Writes out what one mode adds to the box means of a deck's equations, and to their projection.
#pragma once

#include "solver/deck/mode_program.hpp"
#include "solver/problem/deck_equations.hpp"

namespace whorl::deck {

/// The sums are a field's named means if `with_named_means`, and then the members of its Balance.
/// The deck's own velocity has two more: the transfers of enstrophy and of helicity.
ModeFormulas mean_formulas(const DeckEquations& equations, const Grid& grid, int field,
                           bool with_named_means);

/// The counterpart of Constrain.
ModeFormulas projection_formulas(const DeckEquations& equations);

}  // namespace whorl::deck
