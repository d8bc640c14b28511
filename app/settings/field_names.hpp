// This file decides which names a deck may give to its passive scalars and its own fields. A name
// becomes that of datasets, and the prefix of columns.
#pragma once

#include <string>
#include <vector>

#include "formula/system.hpp"
#include "io/deck/deck.hpp"

namespace whorl {

/// Returns the datasets of a field: NAME; NAME_re and NAME_im; or NAMEx, NAMEy and NAMEz.
std::vector<std::string> component_names_of(const std::string& name, formula::FieldKind kind);

/// These return why the name cannot be had, or "" if it can.
std::string objection_to_scalar(const std::string& name, const Deck& deck);
std::string objection_to_field(const std::string& name, formula::FieldKind kind, const Deck& deck,
                               bool is_custom);

}  // namespace whorl
