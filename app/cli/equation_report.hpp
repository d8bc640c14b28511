// This file is the part of `whorl check` that shows a deck's own equations as whorl understood
// them.
#pragma once

#include "app/settings/output_settings.hpp"
#include "io/file/log.hpp"
#include "solver/problem/deck_equations.hpp"

namespace whorl {

/// Prints each equation with its exact part, and the transforms of a stage, as comments.
void report_equations(Log& log, const DeckEquations& equations);

/// Says which diagnostics share their transforms, and how many those are.
void report_diagnostics(Log& log, const DiagnosticPlan& plan,
                        const std::vector<DiagnosticSettings>& diagnostics);

}  // namespace whorl
