// This file evaluates a formula for a field at many grid points, on all threads.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/fields/field_formula.hpp"
#include "core/layout.hpp"

namespace whorl {

class FormulaSampler {
 public:
  /// `graph` must outlive the sampler.
  FormulaSampler(const formula::Graph& graph, formula::Node node, const Grid& grid);

  /// Fills `values`, as a PointSource does. Returns the first place, in the order of `values`, at
  /// which the formula is not finite, or "" if there is none.
  std::string sample(Range z, Range y, std::span<double> values);

 private:
  const formula::Graph* graph_;
  formula::Node node_;
  Grid grid_;
  /// A FieldFormula holds its intermediate values, so each worker makes its own when it first runs.
  std::vector<std::optional<FieldFormula>> by_worker_;
};

}  // namespace whorl
