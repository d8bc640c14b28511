// This file relates the names of fields to those of their components, as snapshots have them.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace whorl {

/// Groups components into fields. If all three are present, ux, uy and uz form the field u, and
/// vorticity_x, vorticity_y and vorticity_z form the field vorticity. Likewise psi_re and psi_im
/// form the complex field psi.
std::map<std::string, std::vector<std::string>> fields_among(
    const std::vector<std::string>& components);

/// Returns a vector's component names: ux, uy and uz for u, but vorticity_x and so on for a name of
/// more than one letter.
std::vector<std::string> components_of_vector(const std::string& field);

}  // namespace whorl
