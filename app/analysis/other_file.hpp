// This file makes the settings for an analysis of another program's file, in which every field is
// an initial field of the kind "file".
#pragma once

#include "app/analysis/analysis_deck.hpp"

namespace whorl {

/// An override without a table, such as axes=xyzc, is a key of kind = "file". The grid, the box and
/// the time are the file's, as far as it tells them and the deck does not. Collective. Throws
/// BadInput if the files do not hold the fields.
Settings settings_for_other_file(const Communicator& ranks, const AnalysisSource& source,
                                 const AnalysisDeck& deck);

}  // namespace whorl
