// What the host's compiler must be told about the loops that a CPU spends its time in.
#pragma once

/// No turn of the next loop reads what another writes.
#ifdef __clang__
#define WHORL_INDEPENDENT
#else
#define WHORL_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace whorl {

/// A function with all that it calls inlined, and compiled for AVX2 on an x86-64 CPU that has it.
/// The binary still runs on any.
template <auto Function>
struct Hot;

template <class Result, class... Args, Result (*Function)(Args...)>
struct Hot<Function> {
#if defined(__x86_64__) && !defined(__AVX2__)
  [[gnu::flatten, gnu::target("avx2,fma")]] static Result inlined(Args... args) {
    return Function(args...);
  }
  static auto best() {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? inlined : Function;
  }
#else
  [[gnu::flatten]] static Result inlined(Args... args) { return Function(args...); }
  static auto best() { return inlined; }
#endif
};

}  // namespace whorl
