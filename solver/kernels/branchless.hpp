// Provides conditional loads and selections without branches, for the load callbacks that run
// inside cuFFT. There a thread fetches a dozen elements in succession, and a branch around each
// makes it wait for them one by one, so that a transform takes up to 45% longer. Left to itself the
// compiler does branch, or indexes an array in local memory, so the predicated instructions are
// written in PTX.
#pragma once

#include "core/portable.hpp"

namespace whorl {

/// How a GPU caches a load.
enum class Caching {
  read_only,  ///< the running kernel must not write the element
  coherent,   ///< it sees what the running kernel has written
  streaming,  ///< the element is evicted first
};

#ifdef __CUDACC_RTC__

#define WHORL_PREDICATED(load, constraint)                                                       \
  ("{ .reg .pred p; setp.ne.u32 p, %3, 0; @p " load " {%0, %1}, [%2]; }" : constraint(value.re), \
   constraint(value.im) : "l"(__cvta_generic_to_global(address)), "r"(wanted))

template <Caching How>
Complex<double> predicated_load(unsigned wanted, const Complex<double>* address) {
  Complex<double> value{};
  if (How == Caching::read_only) asm WHORL_PREDICATED("ld.global.nc.v2.f64", "+d");
  if (How == Caching::streaming) asm WHORL_PREDICATED("ld.global.cs.v2.f64", "+d");
  if (How == Caching::coherent) asm volatile WHORL_PREDICATED("ld.global.v2.f64", "+d");
  return value;
}

template <Caching How>
Complex<float> predicated_load(unsigned wanted, const Complex<float>* address) {
  Complex<float> value{};
  if (How == Caching::read_only) asm WHORL_PREDICATED("ld.global.nc.v2.f32", "+f");
  if (How == Caching::streaming) asm WHORL_PREDICATED("ld.global.cs.v2.f32", "+f");
  if (How == Caching::coherent) asm volatile WHORL_PREDICATED("ld.global.v2.f32", "+f");
  return value;
}

inline void store_streaming(Complex<double>* address, Complex<double> value) {
  __stcs(reinterpret_cast<double2*>(address), {value.re, value.im});
}
inline void store_streaming(Complex<float>* address, Complex<float> value) {
  __stcs(reinterpret_cast<float2*>(address), {value.re, value.im});
}

inline void replace_if(unsigned wanted, double& value, double other) {
  asm("{ .reg .pred p; setp.ne.u32 p, %2, 0; selp.f64 %0, %1, %0, p; }"
      : "+d"(value)
      : "d"(other), "r"(wanted));
}

inline void replace_if(unsigned wanted, float& value, float other) {
  asm("{ .reg .pred p; setp.ne.u32 p, %2, 0; selp.f32 %0, %1, %0, p; }"
      : "+f"(value)
      : "f"(other), "r"(wanted));
}

/// Reads an entry of 16 bytes from a table that the running kernel does not write. The compiler may
/// then read it once, however often it is asked for. It may also read it ahead of any condition
/// that is not a constant, so the table must exist whenever the call is compiled in.
template <class Entry>
Entry look_up(const Entry* address) {
  unsigned long long words[2];
  static_assert(sizeof(Entry) == sizeof(words));
  asm("ld.global.nc.v2.u64 {%0, %1}, [%2];"
      : "=l"(words[0]), "=l"(words[1])
      : "l"(__cvta_generic_to_global(address)));
  Entry entry;
  memcpy(&entry, words, sizeof(Entry));
  return entry;
}

#else

template <class Real>
void store_streaming(Complex<Real>* address, Complex<Real> value) {
  *address = value;
}

template <class Entry>
const Entry& look_up(const Entry* address) {
  return *address;
}

template <class Real>
void replace_if(bool wanted, Real& value, Real other) {
  if (wanted) value = other;
}

#endif

template <class Real>
void replace_if(bool wanted, Complex<Real>& value, Complex<Real> other) {
  replace_if(wanted, value.re, other.re);
  replace_if(wanted, value.im, other.im);
}

/// Returns the element at `address()` if `wanted`, and otherwise zero. A GPU calls `address` in
/// either case.
template <Caching How = Caching::read_only, class Address>
auto load_if(bool wanted, const Address& address) {
#ifdef __CUDACC_RTC__
  return predicated_load<How>(wanted, address());
#else
  return wanted ? *address() : decltype(conj(*address())){};
#endif
}

/// Returns `values[which]` without indexing by a variable, so that the array stays in registers.
template <class T, int N>
T pick(int which, const Array<T, N>& values) {
  T chosen = values[0];
  for (int i = 1; i < N; ++i) replace_if(which == i, chosen, values[i]);
  return chosen;
}

}  // namespace whorl
