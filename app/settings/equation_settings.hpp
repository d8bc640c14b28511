// This file reads the equations that a deck writes itself, and joins them to the built-in ones.
#pragma once

#include "app/settings/settings.hpp"

namespace whorl {

/// Reads [fields], [define] and [terms], once [physics] and [scalars] are known, and sets
/// `settings.system` if the deck needs one. A formula with a mistake is zero in that system.
/// `speed` is the text of physics.speed.
void read_equations(Reading& reading, Settings& settings, const std::optional<std::string>& speed);

}  // namespace whorl
