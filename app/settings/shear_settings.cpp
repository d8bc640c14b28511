#include "app/settings/shear_settings.hpp"

#include <concepts>

namespace whorl {

void check_suits_shear(Reading& reading, const Problem& problem) {
  const Grid& grid = problem.grid;
  if (!grid.is_sheared()) return;
  if (reading.is_sound("grid") && grid.cut()[0] > 0 && grid.cut()[2] == 0) {
    reading.blame("physics.shear",
                  "physics.shear is the S of a mean flow S z along x, so the grid needs modes "
                  "along z; a sheared plane flow has grid.n = [nx, 1, nz]");
  }
  const auto check_mean_field = [&]<class Set>(const Set& set) {
    if constexpr (std::derived_from<Set, Mhd>) {
      if (set.mean_field[2] == 0) return;
      reading.blame("physics.mean_field",
                    "physics.shear stretches a field along z, so physics.mean_field cannot stay "
                    "as it is; give its z component as a uniform part of initial.b instead");
    }
  };
  std::visit(check_mean_field, problem.equations);
  for (const auto& [name, scalar] : problem.scalars) {
    if (scalar.mean_gradient[0] == 0) continue;
    const std::string key = "scalars." + name + ".mean_gradient";
    reading.blame(key, fmt::format("physics.shear turns a gradient along x, so {} cannot stay as "
                                   "it is; its x component must be 0",
                                   key));
  }
}

}  // namespace whorl
