// This file writes the deck's keys as a JSON Schema, with which editors complete and check decks.
#pragma once

#include <map>
#include <string>

namespace whorl {

/// Every valid deck passes the schema. No key is required, because an override may give it.
/// `descriptions` has a text for each key.
std::string deck_schema(const std::map<std::string, std::string>& descriptions);

}  // namespace whorl
