// Holds formulas to the number of uniform values that a kernel has room for, while they are
// planned.
#pragma once

#include "core/error.hpp"
#include "formula/sweeps.hpp"

namespace whorl {

inline constexpr int most_coefficients = 200;

/// Returns the most coefficients that a kernel of a sweep would have, or one that computes all of
/// `in_modes`. Those are the parts of a formula that are the same everywhere.
inline std::ptrdiff_t count_coefficients(formula::Graph& graph, const formula::Sweeps& sweeps,
                                         const std::vector<formula::Symbol>& in_modes = {}) {
  const auto count = [&](const std::vector<formula::Node>& roots) {
    const auto is_uniform = [&](formula::Node node) { return graph.is_uniform(node); };
    return std::ranges::count_if(graph.reachable(roots, is_uniform), is_uniform);
  };
  const auto count_in_modes = [&](const std::vector<formula::Symbol>& symbols) {
    std::vector<formula::Node> parts;
    for (const formula::Symbol& symbol : symbols) {
      std::ranges::copy(symbol.parts(graph), std::back_inserter(parts));
    }
    return count(parts);
  };
  std::ptrdiff_t most = count_in_modes(in_modes);
  for (const formula::Sweep& sweep : sweeps.all) {
    std::vector<formula::Node> at_points = sweep.products;
    at_points.push_back(sweeps.at_points);
    most = std::max({most, count_in_modes(sweep.inputs), count(at_points)});
  }
  return most;
}

/// Throws BadInput if they are too many.
inline void check_coefficients(formula::Graph& graph, const formula::Sweeps& sweeps,
                               const std::vector<formula::Symbol>& in_modes) {
  if (count_coefficients(graph, sweeps, in_modes) <= most_coefficients) return;
  throw BadInput("the formulas have more than {} different coefficients", most_coefficients);
}

}  // namespace whorl
