// This file checks the key `endpoint` against a field's values.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/field_file/stored_component.hpp"

namespace whorl {

/// Compares the two ends of a few lines along each axis. Throws Failure if the ends are equal but
/// the last point is being kept without an explicit `endpoint`, or if they differ but the last
/// point is being dropped. Returns notes for the user on doubtful cases.
std::vector<std::string> check_endpoints(std::span<const StoredComponent> components,
                                         const FieldSource& source, const WantedGrid& grid);

}  // namespace whorl
