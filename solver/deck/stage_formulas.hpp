// Writes out the update of one mode in a stage of a time scheme, for a deck's equations. It is the
// counterpart of Update, with rates that may be complex and may depend on the direction of k.
#pragma once

#include "solver/deck/mode_program.hpp"
#include "solver/problem/deck_equations.hpp"
#include "solver/problem/schemes.hpp"

namespace whorl::deck {

/// What is known of a stage when its formulas are written.
struct KnownStage {
  std::vector<double> values;  ///< those of `stage_values`, or none
  bool may_be_forced = true;

  auto operator<=>(const KnownStage&) const = default;
};

/// One set of formulas serves all Runge-Kutta stages, and another those of ETDRK4. The sums are the
/// energy dissipated, injected, exchanged and produced for each field, and then the work of each
/// field's [terms] and the dissipation of its subgrid model. With what is `known` of one stage,
/// the formulas serve only that stage, and are shorter.
ModeFormulas stage_formulas(const DeckEquations& equations, bool is_etdrk4,
                            const KnownStage& known = {});

/// The values of their variables of the kind `of_stage`.
std::vector<double> stage_values(const AnyStage& stage, double dt);

/// Whether the update can compute the next stage's inputs. It cannot if they depend on an earlier
/// sweep or on the time.
bool gives_next_inputs(const DeckEquations& equations);

}  // namespace whorl::deck
