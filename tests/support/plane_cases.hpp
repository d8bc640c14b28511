// These are the problems on which a GPU's kernel for whole planes is tested. They are about the
// smallest that get that kernel on an H100, on one slab or on two.
#pragma once

#include "solver/problem/problem.hpp"

namespace whorl {

inline Problem plane_case(Truncation truncation) {
  return {{{256, 256, 32}, {5, 7, 4}, truncation}, NavierStokes{{.viscosity = 1e-4}}};
}

inline constexpr Index plane_case_chunk_points = Index{256} * 256 * 32;

}  // namespace whorl
