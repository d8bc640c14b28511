// Asks the processor which vector instructions it has.
#include "solver/backend/instruction_set.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "core/error.hpp"

namespace whorl {
namespace {

InstructionSet best_allowed() {
  const char* const given = std::getenv("WHORL_SIMD");
  const std::string_view name = given != nullptr ? given : "";
  if (name.empty() || name == "avx512") return InstructionSet::avx512;
  if (name == "avx2") return InstructionSet::avx2;
  if (name == "baseline") return InstructionSet::baseline;
  throw BadInput("the environment variable WHORL_SIMD must be avx512, avx2 or baseline, not \"{}\"",
                 name);
}

}  // namespace

InstructionSet best_of_processor() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
    return InstructionSet::baseline;
  }
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512vl");
  return has_avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
#else
  return InstructionSet::baseline;
#endif
}

const char* name_of(InstructionSet set) {
  if (set != InstructionSet::baseline) return set == InstructionSet::avx512 ? "AVX-512" : "AVX2";
#ifdef __x86_64__
  return "SSE2";
#elif defined(__ARM_NEON)
  return "NEON";
#else
  return "generic";
#endif
}

InstructionSet instruction_set() {
  static const InstructionSet chosen = std::min(best_of_processor(), best_allowed());
  return chosen;
}

}  // namespace whorl
