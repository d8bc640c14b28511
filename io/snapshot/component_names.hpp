// This file relates the names of fields to those of their components, as snapshots have them.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace whorl {

/// Sorts components by field: ux, uy and uz are u, if there are all three, and vorticity_x and its
/// like are vorticity.
std::map<std::string, std::vector<std::string>> fields_among(
    const std::vector<std::string>& components);

/// Returns ux, uy and uz for u, and vorticity_x and its like for a longer name.
std::vector<std::string> components_of_vector(const std::string& field);

}  // namespace whorl
