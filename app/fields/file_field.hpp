// This file declares the checks on the files that an initial field or a force is read from.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/settings/field_kinds.hpp"
#include "core/grid.hpp"
#include "io/file/log.hpp"

namespace whorl {

// These work on one rank alone. `components` are those of the field that the term is added to.

/// Returns the grid of a file's real fields, and nothing for a checkpoint.
std::optional<Vec3<int>> grid_of(const FileField& term, const Grid& grid,
                                 const std::vector<std::string>& components);

/// Throws BadInput unless the files hold the field as the keys describe it. It reads only a few
/// values. Returns notes on how they were understood.
std::vector<std::string> check_file(const FileField& term, const Grid& grid,
                                    const std::vector<std::string>& components);

/// If neither the deck nor the file says in what order its indices are, this logs how to give
/// another. `table` is the term's table in the deck.
void suggest_other_axes(Log& log, const FileField& term, const Grid& grid,
                        const std::vector<std::string>& components, const std::string& table);

/// Throws BadInput if whorl wrote the file for a box with another strain. Its field would not fit
/// this box's periodic images.
void check_strain(const FileField& term, double strain);

}  // namespace whorl
