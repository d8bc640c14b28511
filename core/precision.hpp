// This file represents the choice between single and double precision at run time.
#pragma once

#include <cstddef>
#include <string_view>

namespace whorl {

enum class Precision { float32, float64 };

template <class Real>
inline constexpr Precision precision_of =
    sizeof(Real) == sizeof(double) ? Precision::float64 : Precision::float32;

constexpr std::size_t real_bytes(Precision precision) {
  return precision == Precision::float64 ? sizeof(double) : sizeof(float);
}

constexpr std::size_t complex_bytes(Precision precision) { return 2 * real_bytes(precision); }

constexpr std::string_view name_of(Precision precision) {
  return precision == Precision::float64 ? "double" : "single";
}

/// Calls `action` with `double{}` or `float{}`, which turns `precision` into a compile-time type.
template <class Action>
auto with_real(Precision precision, const Action& action) {
  return precision == Precision::float64 ? action(double{}) : action(float{});
}

}  // namespace whorl
