// This file checks the key `endpoint` against a field's values.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/field_file/stored_component.hpp"

namespace whorl {

/// Compares the two ends of a few lines along each axis. Throws Failure if they are the same while
/// nothing says so, or differ while the last point is being dropped. Returns notes on doubtful
/// cases.
std::vector<std::string> check_endpoints(std::span<const StoredComponent> components,
                                         const FieldSource& source, const WantedGrid& grid);

}  // namespace whorl
