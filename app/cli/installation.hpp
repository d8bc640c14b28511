// This file finds the example decks and regression cases that come with the program.
#pragma once

#include <optional>

#include "io/file/files.hpp"

namespace whorl {

/// Looks for a folder such as "inputs" beside the installed program, wherever that has been moved,
/// and then in the checkout that holds its build.
std::optional<Path> shipped_folder(const Path& name);

}  // namespace whorl
