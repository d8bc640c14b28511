// Every fused kernel includes this header, which gives the FFT of kernels/fused/ its threads,
// shared memory and barriers. One block, or one cluster of blocks, transforms one tile.
// WHORL_EXTENT is "columns, fields, rows, used columns", and there are three more macros than in
// functor.cuh:
//
//   WHORL_TILING   the numbers in its Tiling
//   WHORL_CLUSTER  its `cluster`, for the preprocessor
//   WHORL_REAL     float or double
#pragma once

#include "solver/cuda/device/functor.cuh"
#include "solver/cuda/device/reduce.cuh"

namespace whorl {
namespace {

using Real = WHORL_REAL;
inline constexpr fused::Tiling tiling{WHORL_TILING};

/// The GPU's version of the `Block` that kernels/fused/block_fft.hpp describes.
struct Block {
  template <class T>
  struct Own {
    T value;
    T& operator[](int /*thread*/) { return value; }
  };

  struct Thread {
    unsigned block, thread;
  };
  static Array<Thread, 1> threads() {
    __builtin_assume(threadIdx.x < tiling.threads);
    return {{{blockIdx.x % tiling.cluster, threadIdx.x}}};
  }

  /// Returns the shared memory of a block of the cluster. Unless `MayBeRemote`, `block` must be the
  /// calling block.
  template <bool MayBeRemote = false>
  static Complex<Real>* memory(int block) {
    extern __shared__ Complex<Real> own[];
    Complex<Real>* address = own;
    if constexpr (MayBeRemote) asm("mapa.u64 %0, %0, %1;" : "+l"(address) : "r"(block));
    return address;
  }

  template <bool OfCluster = false>
  static void barrier() {
    if constexpr (OfCluster) {
      asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
    } else {
      __syncthreads();
    }
  }

  /// Other blocks can access a block's shared memory only while that block runs, so the cluster
  /// synchronises before the first remote access and after the last.
  static void start() { finish(); }
  static void finish() {
    if constexpr (tiling.cluster > 1) {
      asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
    }
  }
};

inline fused::StridedTile<tiling, Real, Block> strided_tile(const Complex<Real>* roots) {
  return {{roots}, WHORL_EXTENT, blockIdx.x / tiling.cluster};
}

}  // namespace
}  // namespace whorl

#if WHORL_CLUSTER > 1
#define WHORL_CLUSTERED __cluster_dims__(WHORL_CLUSTER)
#else
#define WHORL_CLUSTERED
#endif

#define WHORL_TILE_KERNEL                                                        \
  extern "C" __global__ WHORL_CLUSTERED __launch_bounds__(whorl::tiling.threads, \
                                                          whorl::tiling.blocks) void
