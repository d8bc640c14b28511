// Defines hints that help the host compiler to vectorise the loops in which a CPU spends its time.
#pragma once

/// Promises that no iteration of the next loop reads what another iteration writes.
#ifdef __clang__
#define WHORL_INDEPENDENT
#else
#define WHORL_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace whorl {

/// `Hot<f>::best()` returns a version of f with all its calls inlined, compiled for AVX2 if this
/// x86-64 CPU has AVX2. The choice is made at run time, so the binary still runs on older CPUs.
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
