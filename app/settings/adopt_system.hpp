// This file hands the equations that a deck has written to the problem that is solved.
#pragma once

#include "app/settings/settings.hpp"

namespace whorl {

/// Makes `settings.problem` solve `settings.system`, or throws BadInput if it cannot. This comes
/// before the fields' own tables are read, and also in a deck that has mistakes.
void adopt_system(Settings& settings);

}  // namespace whorl
