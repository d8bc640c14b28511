// These are the limits of the GPU architectures that the tests compile and choose tilings for. The
// numbers are NVIDIA's, from cuda::arch_traits in its CUDA Core Compute Libraries.
#pragma once

#include <ostream>

#include "solver/backend/tilings.hpp"

namespace whorl {

struct GpuModel {
  int architecture;
  fused::Card card;
  int resident_threads, resident_blocks;  ///< the most on one multiprocessor
};

inline constexpr GpuModel a100{80, {163 * fused::kilobyte, 1}, 2048, 32};
inline constexpr GpuModel l40s{89, {99 * fused::kilobyte, 1}, 1536, 24};
inline constexpr GpuModel h100{90, {227 * fused::kilobyte, 8}, 2048, 32};
inline constexpr GpuModel b200{100, {227 * fused::kilobyte, 8}, 2048, 32};

inline std::ostream& operator<<(std::ostream& stream, const GpuModel& gpu) {
  return stream << "sm_" << gpu.architecture;
}

}  // namespace whorl
