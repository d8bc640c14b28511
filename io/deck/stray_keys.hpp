// This file reports the keys in a deck that are unknown, or that do not apply.
#pragma once

#include <set>
#include <string>

#include "io/deck/keys.hpp"

namespace whorl {

/// Reports each key of the deck that nothing has read. Such a key is a mistake, unless an override
/// on the command line has made it inapplicable. Returns the keys that were suggested in place of
/// misspelt ones.
std::set<std::string> report_stray_keys(Reading& reading);

}  // namespace whorl
