// The schemes that take a time step, and the rule by which `auto` chooses between them.
#pragma once

#include <array>
#include <cmath>
#include <span>
#include <variant>

#include "solver/kernels/etdrk4.hpp"
#include "solver/kernels/runge_kutta.hpp"

namespace whorl {

enum class Scheme { automatic, rk4, rk3, etdrk4 };

/// Its value of time.scheme.
constexpr const char* name_of(Scheme scheme) {
  return std::array{"auto", "rk4", "rk3", "etdrk4"}.at(static_cast<std::size_t>(scheme));
}

// clang-format off
/// The classical scheme. The carry gathers state + dt (k1 + 2 k2 + 2 k3) / 6.
inline constexpr std::array<Stage, 4> rk4_stages{{
    // carry          result           lag  span in place  state    result   weight   time
    {{1, 0, 1.0 / 6}, {1, 0, 0.5},     0,   0.5, false,    1.0 / 6, 1.0 / 3, 1.0 / 6, 0},
    {{0, 1, 1.0 / 3}, {1, 0, 0.5},     0.5, 0,   false,    0,       1.0 / 3, 1.0 / 3, 0.5},
    {{0, 1, 1.0 / 3}, {1, 0, 1},       0.5, 0.5, false,    0,       1.0 / 6, 1.0 / 3, 0.5},
    {{0, 0, 0},       {0, 1, 1.0 / 6}, 0,   0,   true,     0,       0,       1.0 / 6, 1},
}};
// clang-format on

/// carry <- a carry + dt slope, then state <- state + b carry.
constexpr Stage low_storage_stage(double a, double b, double weight, double time,
                                  double next_time) {
  return {next_time == 1 ? StageWeights{} : StageWeights{0, a, 1},
          {1, b * a, b},
          0,
          next_time - time,
          true,
          weight,
          0,
          weight,
          time};
}

/// Williamson (1980).
inline constexpr std::array<Stage, 3> rk3_stages{
    low_storage_stage(0, 1.0 / 3, 1.0 / 6, 0, 1.0 / 3),
    low_storage_stage(-5.0 / 9, 15.0 / 16, 3.0 / 10, 1.0 / 3, 3.0 / 4),
    low_storage_stage(-153.0 / 128, 8.0 / 15, 8.0 / 15, 3.0 / 4, 1)};

/// Cox and Matthews (2002). Its coefficients depend on the mode, and are in kernels/etdrk4.hpp.
inline constexpr std::array<EtdStage, 4> etdrk4_stages{{{1, 0}, {2, 0.5}, {3, 0.5}, {4, 1}}};

/// Calls `visit` with the span of a scheme's stages. `auto` counts as the `rk4` that it mostly is.
template <class Visit>
constexpr auto with_stages(Scheme scheme, const Visit& visit) {
  if (scheme == Scheme::etdrk4) return visit(std::span<const EtdStage>(etdrk4_stages));
  if (scheme == Scheme::rk3) return visit(std::span<const Stage>(rk3_stages));
  return visit(std::span<const Stage>(rk4_stages));
}

/// A stage of any scheme.
using AnyStage = std::variant<Stage, EtdStage>;

constexpr int stage_count(Scheme scheme) {
  return with_stages(scheme, [](auto stages) { return static_cast<int>(stages.size()); });
}

/// Copies of the state that a step needs, the state included.
constexpr int register_count(Scheme scheme) {
  return with_stages(scheme, [](auto stages) { return stages.front().is_in_place() ? 2 : 3; });
}

/// The radians that an undamped wave can turn in a step without growing.
inline double stable_phase(Scheme scheme) { return std::sqrt(scheme == Scheme::rk3 ? 3 : 8); }

/// An integrating factor misjudges whatever drives a mode that decays fast. Up to this decay rate
/// times dt, a steadily driven mode is within 0.17% of its true value.
constexpr double stiffness_limit(Scheme scheme) { return scheme == Scheme::rk3 ? 0.9 : 1.5; }

/// The scheme that takes a step, given its length times the fastest decay rate.
constexpr Scheme scheme_of_step(Scheme scheme, double stiffness) {
  if (scheme != Scheme::automatic) return scheme;
  return stiffness > stiffness_limit(Scheme::rk4) ? Scheme::etdrk4 : Scheme::rk4;
}

/// The registers of `stage`, in an array that holds them one after the other.
template <class Real>
constexpr Registers<Real> registers_for(const auto& stage, Fields<Real> all, int n_components) {
  return {all, all.from(n_components), stage.is_in_place() ? all : all.from(2 * n_components)};
}

}  // namespace whorl
