// This file reads the deck's tables that have a part for each field.
#pragma once

#include "app/settings/settings.hpp"

namespace whorl {

/// Reads [initial], [perturb] and [forcing], once the problem is known.
void read_fields(Reading& reading, Settings& settings);

}  // namespace whorl
