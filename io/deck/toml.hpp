// This file is the interface to the TOML parser.
#pragma once

#include <string>
#include <string_view>

#include "io/deck/value.hpp"

namespace whorl {

/// Parses `text` into entries with dotted keys. Throws BadInput, with `name` and the line, if the
/// text is not TOML or exceeds `deck_limits`.
Entries parse_toml(std::string_view text, const std::string& name);

/// Returns whether TOML allows `part` in a dotted key without quotes.
bool is_bare_key(std::string_view part);

}  // namespace whorl
