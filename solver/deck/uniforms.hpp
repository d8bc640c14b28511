// Evaluates the expressions of a program that are the same at every point or mode. The host does
// that once for each run of a kernel.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "core/error.hpp"
#include "formula/system.hpp"
#include "solver/kernels/deck_kernels.hpp"

namespace whorl::deck {

/// What uniform values may depend on, besides the parameters.
struct Moment {
  double time = 0;
  std::vector<double> means{};
  std::vector<double> of_stage{};
  /// Whether the kernel is a sample, for planning and for the self-test. Its fields are then noise,
  /// so the means are unknown, and values that are not finite are replaced.
  bool is_sample = false;
  double held = 0;  ///< the value of System::held

  bool operator==(const Moment&) const = default;

  double value_of(const formula::System& system, formula::Variable variable) const {
    using Kind = formula::Variable::Kind;
    if (variable.kind == Kind::parameter) return system.parameters[variable.index].value;
    if (variable.kind == Kind::mean) return is_sample ? 1 : means[variable.index];
    if (variable.kind == Kind::held) return is_sample ? 1 : held;
    return variable.kind == Kind::of_stage ? of_stage_or_zero(variable.index) : time;
  }

 private:
  double of_stage_or_zero(int index) const {
    return index < std::ssize(of_stage) ? of_stage[index] : 0;
  }
};

class Uniforms {
 public:
  /// Returns the number of an expression among the uniform values, and adds it if it is new.
  int number_of(formula::Node node) {
    const auto number = static_cast<int>(std::ranges::find(nodes_, node) - nodes_.begin());
    if (number == most_uniforms) {
      throw BadInput("the equations have more than {} different coefficients", most_uniforms);
    }
    if (number == std::ssize(nodes_)) nodes_.push_back(node);
    return number;
  }

  template <class Real>
  Array<Real, most_uniforms> at(const formula::System& system, const Moment& moment) const {
    Array<Real, most_uniforms> values{};
    const auto value_of = [&](formula::Variable variable) {
      return moment.value_of(system, variable);
    };
    for (int i = 0; const double value : system.graph.evaluate(nodes_, value_of)) {
      values[i++] = static_cast<Real>(moment.is_sample && !std::isfinite(value) ? 1 : value);
    }
    return values;
  }

 private:
  std::vector<formula::Node> nodes_;
};

}  // namespace whorl::deck
