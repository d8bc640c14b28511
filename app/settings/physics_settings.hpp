// This file reads the deck's [physics] and [scalars] tables, which say what is solved.
#pragma once

#include "app/settings/settings.hpp"

namespace whorl {

/// Also reads the tables that add to the equations, and so sets `settings.system`.
void read_physics(Reading& reading, Settings& settings);

}  // namespace whorl
