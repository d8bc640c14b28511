// Defines the time-stepping schemes, and the rule by which `auto` chooses between them.
#pragma once

#include <array>
#include <cmath>
#include <span>
#include <variant>

#include "solver/kernels/etdrk4.hpp"
#include "solver/kernels/runge_kutta.hpp"

namespace whorl {

enum class Scheme { automatic, rk4, rk3, etdrk4 };

/// The scheme's name in a deck.
constexpr const char* name_of(Scheme scheme) {
  return std::array{"auto", "rk4", "rk3", "etdrk4"}.at(static_cast<std::size_t>(scheme));
}

/// The classical Runge-Kutta scheme for du/dt = -rate u + N(u, t), with an integrating factor. With
/// H = exp(-rate dt / 2), it is
///
///     k1 = N(u, t)
///     k2 = N(H (u + dt k1 / 2), t + dt / 2)
///     k3 = N(H u + dt k2 / 2, t + dt / 2)
///     k4 = N(H (H u + dt k3), t + dt)
///     u_next = H^2 u + dt (H^2 k1 + 2 H k2 + 2 H k3 + k4) / 6
///
/// Each stage's `result` is the next argument of N, and the `carry` gathers the sum in the last
/// line, with the weights 1/6, 1/3, 1/3 and 1/6. `budget` has the same weights, for the integrals
/// over time in the energy budget. `Stage` defines every member.
inline constexpr std::array<Stage, 4> rk4_stages{{
    {.time = 0,
     .carry = {.state = 1, .slope = 1.0 / 6},
     .result = {.state = 1, .slope = 0.5},
     .next_offset = 0.5,
     .budget = {.input = 1.0 / 6, .state = 1.0 / 6, .result = 1.0 / 3}},
    {.time = 0.5,
     .carry = {.carry = 1, .slope = 1.0 / 3},
     .result = {.state = 1, .slope = 0.5},
     .state_offset = 0.5,
     .budget = {.input = 1.0 / 3, .result = 1.0 / 3}},
    {.time = 0.5,
     .carry = {.carry = 1, .slope = 1.0 / 3},
     .result = {.state = 1, .slope = 1},
     .state_offset = 0.5,
     .next_offset = 0.5,
     .budget = {.input = 1.0 / 3, .result = 1.0 / 6}},
    {.time = 1,
     .result = {.carry = 1, .slope = 1.0 / 6},
     .in_place = true,
     .budget = {.input = 1.0 / 6}},
}};

/// Builds a stage of a low-storage scheme. It runs from `time` to `next_time`, both as fractions of
/// the step. `weight` is the weight of the stage's slope in the whole step.
constexpr Stage low_storage_stage(double a, double b, double weight, double time,
                                  double next_time) {
  return {.time = time,
          .carry = next_time == 1 ? StageWeights{} : StageWeights{.carry = a, .slope = 1},
          .result = {.state = 1, .carry = b * a, .slope = b},
          .next_offset = next_time - time,
          .in_place = true,
          .budget = {.input = weight, .state = weight}};
}

/// Williamson's (1980) third-order scheme, with an integrating factor. Its stage i computes
///
///     carry <- a_i carry + dt N(u, t + c_i dt)
///     u     <- u + b_i carry
///
/// and then lets both decay until the next stage's time. Here a = (0, -5/9, -153/128),
/// b = (1/3, 15/16, 8/15) and c = (0, 1/3, 3/4).
inline constexpr std::array<Stage, 3> rk3_stages{
    low_storage_stage(0, 1.0 / 3, 1.0 / 6, 0, 1.0 / 3),
    low_storage_stage(-5.0 / 9, 15.0 / 16, 3.0 / 10, 1.0 / 3, 3.0 / 4),
    low_storage_stage(-153.0 / 128, 8.0 / 15, 8.0 / 15, 3.0 / 4, 1)};

/// The ETDRK4 scheme of Cox and Matthews (2002). Its coefficients depend on the mode, so they are
/// in solver/kernels/etdrk4.hpp with their formulas. Each entry here is a stage's number, its time,
/// and the time from there to the next stage.
inline constexpr std::array<EtdStage, 4> etdrk4_stages{
    {{1, 0, 0.5}, {2, 0.5, 0}, {3, 0.5, 0.5}, {4, 1, 0}}};

/// Calls `visit` with the span of a scheme's stages. For `auto` they are those of `rk4`.
template <class Visit>
constexpr auto with_stages(Scheme scheme, const Visit& visit) {
  if (scheme == Scheme::etdrk4) return visit(std::span<const EtdStage>(etdrk4_stages));
  if (scheme == Scheme::rk3) return visit(std::span<const Stage>(rk3_stages));
  return visit(std::span<const Stage>(rk4_stages));
}

/// A stage of any scheme.
using AnyStage = std::variant<Stage, EtdStage>;

/// Returns a scheme's stage by its number, counted from 0.
constexpr AnyStage stage_of(Scheme scheme, int number) {
  return with_stages(scheme, [&](auto stages) { return AnyStage(stages[number]); });
}

constexpr int stage_count(Scheme scheme) {
  return with_stages(scheme, [](auto stages) { return static_cast<int>(stages.size()); });
}

/// Returns how many registers a step needs. A register is an array of the size of the state, and
/// the state itself is the first.
constexpr int register_count(Scheme scheme) {
  return with_stages(scheme, [](auto stages) { return stages.front().is_in_place() ? 2 : 3; });
}

/// Returns the scheme's stability limit on omega dt, for an undamped wave of frequency omega.
inline double stable_phase(Scheme scheme) { return std::sqrt(scheme == Scheme::rk3 ? 3 : 8); }

/// Returns the largest decay rate times dt at which the scheme is accurate. An integrating factor
/// misjudges the driving of a mode that decays fast. Up to this limit, a steadily driven mode is
/// within 0.17% of its true value.
constexpr double stiffness_limit(Scheme scheme) { return scheme == Scheme::rk3 ? 0.9 : 1.5; }

/// Returns the scheme that takes a step. `stiffness` is dt times the fastest decay rate.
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
