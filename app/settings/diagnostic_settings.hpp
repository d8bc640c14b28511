// This file reads the deck's [diagnostics.NAME] tables, and the definitions that its snapshots and
// slices list.
#pragma once

#include "app/settings/output_settings.hpp"

namespace whorl {

/// Call this once the equations and [output] have been read. It fills in `output.diagnostics`, the
/// `definitions` of both sequences, the particles, whose samples are formulas too, and
/// `problem.diagnostics`.
void read_diagnostics(Reading& reading, Problem& problem, OutputSettings& output);

}  // namespace whorl
