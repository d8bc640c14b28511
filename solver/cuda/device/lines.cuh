// Connects cuFFT's callbacks to the load and store functors. cuFFT identifies an element by its
// flat offset in a dense array, and `locate` turns that offset into the Line and the index i that a
// functor takes. WHORL_EXTENT is "length, columns, fields, rows", and there are two more macros
// than in functor.cuh:
//
//   WHORL_STRIDED  true if the array is [i][line], false if it is [line][i]
//   WHORL_VALUE    an element's type, as cuFFT spells it
#pragma once

#include "solver/cuda/device/functor.cuh"

namespace whorl {
namespace {

struct Lines {
  unsigned length, columns, fields, rows;
};

inline constexpr Lines lines{WHORL_EXTENT};
inline constexpr Index line_count = Index{lines.columns} * lines.fields * lines.rows;
inline constexpr Index element_count = line_count * lines.length;

using Value = WHORL_VALUE;

struct Element {
  Line line;
  int i;
};

inline Element locate(Offset<element_count> offset) {
  constexpr Offset<element_count> count = line_count;
  const Offset<line_count> line = WHORL_STRIDED ? offset % count : offset / lines.length;
  return {{static_cast<int>(line % lines.columns),
           static_cast<int>(line / lines.columns % lines.fields),
           static_cast<int>(line / lines.columns / lines.fields)},
          static_cast<int>(WHORL_STRIDED ? offset / count : offset % lines.length)};
}

inline float to_cufft(float value) { return value; }
inline double to_cufft(double value) { return value; }
inline float2 to_cufft(Complex<float> value) { return {value.re, value.im}; }
inline double2 to_cufft(Complex<double> value) { return {value.re, value.im}; }
inline Complex<float> from_cufft(float2 value) { return {value.x, value.y}; }
inline Complex<double> from_cufft(double2 value) { return {value.x, value.y}; }

template <class F>
Value load_element(const F& functor, unsigned long long offset) {
  const Element element = locate(offset);
  return to_cufft(with_constants(functor).load(element.line, element.i));
}

template <class F, class T>
void store_element(const F& functor, unsigned long long offset, T value) {
  const Element element = locate(offset);
  with_constants(functor).store(element.line, element.i, from_cufft(value));
}

/// Reads the functor from device memory, where cuFFT's `callerInfo` points. Read-only loads
/// (ld.global.nc) tell the compiler that no store changes the functor, so it fetches only the words
/// in use, and each of them once.
inline Functor fetch_functor(const void* caller_info) {
  unsigned long long words[ceil_div(sizeof(Functor), sizeof(long long))];
  const auto* source = static_cast<const unsigned long long*>(caller_info);
#pragma unroll
  for (int i = 0; i < sizeof(words) / sizeof(long long); ++i) {
    asm("ld.global.nc.u64 %0, [%1];" : "=l"(words[i]) : "l"(__cvta_generic_to_global(source + i)));
  }
  Functor functor;
  memcpy(&functor, words, sizeof(Functor));
  return functor;
}

}  // namespace
}  // namespace whorl
