// Chooses the CPU's vector instructions at run time, so that one binary is fast on new processors
// and still runs on old ones. A hot function is compiled once for each instruction set.
#pragma once

/// Promises that no iteration of the next loop reads what another iteration writes.
#ifdef __clang__
#define WHORL_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define WHORL_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace whorl {

/// The baseline is what every processor of the architecture has: SSE2 on x86-64, and NEON on Arm.
enum class InstructionSet { baseline, avx2, avx512 };

#ifdef __x86_64__
inline constexpr bool is_x86_64 = true;
#else
inline constexpr bool is_x86_64 = false;
#endif

const char* name_of(InstructionSet set);

constexpr int vector_bytes(InstructionSet set) { return 16 << static_cast<int>(set); }

InstructionSet best_of_processor();

/// Returns the best set that this processor has, but no better than the environment variable
/// WHORL_SIMD allows. Throws BadInput if that names no set.
InstructionSet instruction_set();

/// `call` is `Function` with all its calls inlined, compiled for `Set`.
template <InstructionSet Set, auto Function>
struct CompiledFor;

#ifdef WHORL_SANITIZE
/// With sanitizers, so much inlined code would take the compiler half an hour. The vectors then
/// keep their widths, but are worked on with the baseline's instructions.
template <InstructionSet Set, class Result, class... Args, Result (*Function)(Args...)>
struct CompiledFor<Set, Function> {
  static Result call(Args... args) { return Function(args...); }
};
#else
template <class Result, class... Args, Result (*Function)(Args...)>
struct CompiledFor<InstructionSet::baseline, Function> {
  [[gnu::flatten, gnu::noinline]] static Result call(Args... args) { return Function(args...); }
};

#ifdef __x86_64__
template <class Result, class... Args, Result (*Function)(Args...)>
struct CompiledFor<InstructionSet::avx2, Function> {
  [[gnu::flatten, gnu::noinline, gnu::target("avx2,fma")]] static Result call(Args... args) {
    return Function(args...);
  }
};

template <class Result, class... Args, Result (*Function)(Args...)>
struct CompiledFor<InstructionSet::avx512, Function> {
  [[gnu::flatten, gnu::noinline, gnu::target("avx2,fma,avx512f,avx512dq,avx512vl")]] static Result
  call(Args... args) {
    return Function(args...);
  }
};
#endif
#endif

/// Returns `visit.operator()<Set>()` for the set that is in use.
template <class Visit>
auto with_instruction_set(const Visit& visit) {
#ifdef __x86_64__
  const InstructionSet set = instruction_set();
  if (set == InstructionSet::avx512) return visit.template operator()<InstructionSet::avx512>();
  if (set == InstructionSet::avx2) return visit.template operator()<InstructionSet::avx2>();
#endif
  return visit.template operator()<InstructionSet::baseline>();
}

/// Returns the version of `Function` for the set that is in use. The compiler vectorises its loops.
template <auto Function>
auto vectorised() {
  return with_instruction_set(
      []<InstructionSet Set>() { return &CompiledFor<Set, Function>::call; });
}

}  // namespace whorl
