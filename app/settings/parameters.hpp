// This file reads the deck's [parameters], the named numbers that every other key may use.
#pragma once

#include "io/deck/keys.hpp"

namespace whorl {

void read_parameters(Reading& reading);

/// Returns the names in a table such as [parameters], and throws BadInput if there are too many.
std::vector<std::string> names_in_table(const Reading& reading, const std::string& table,
                                        std::size_t most);

/// Adds a notice for each parameter and definition that nothing has used. This comes last.
void note_unused_names(Reading& reading);

}  // namespace whorl
