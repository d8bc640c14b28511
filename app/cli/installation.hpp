#pragma once

#include <optional>

#include "io/file/files.hpp"

namespace whorl {

/// A folder that comes with the program, such as "inputs": beside an installed one, wherever that
/// has been moved, or else in the checkout that holds its build.
std::optional<Path> shipped_folder(const Path& name);

}  // namespace whorl
