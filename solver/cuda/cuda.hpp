// Declares the interface of the GPU back end, which runs fused kernels or cuFFT with callbacks.
// NVRTC compiles both at start-up. transform.hpp explains the callbacks, and
// kernels/fused/block_fft.hpp the fused FFT.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "solver/backend/backend.hpp"

namespace whorl {

/// How a GPU runs its transforms with their loads and stores. The key `run.transforms` sets it.
enum class TransformPath {
  automatic,  ///< for each transform, the first path below that passes the self-test
  fused,      ///< whorl's own FFT kernels, with the products and the update inside them
  callbacks,  ///< cuFFT, with the loads and stores linked into its kernels
  plain,      ///< cuFFT, with the loads and stores as separate kernels
};

}  // namespace whorl

namespace whorl::cuda {

/// The most values that the copies of a reduction's bins hold together, unless one block of threads
/// needs more.
inline constexpr Index most_binned_values = Index{1} << 22;

struct Gpu {
  std::string name;
  int architecture;  ///< 90 for compute capability 9.0
  double memory;     ///< bytes
  std::string uuid;
  int shared_limit;     ///< the bytes of shared memory that a block can have
  int largest_cluster;  ///< the most blocks that can access each other's shared memory
  int multiprocessors = 0;
  int l2_bytes = 0;
};

/// The GPUs that this process can use.
struct GpuInventory {
  std::vector<Gpu> gpus;
  std::string what_is_missing;  ///< the reason, if there are none
};

GpuInventory find_gpus();

/// Makes GPU number `gpu` of `find_gpus()` current on this thread, and creates its CUDA context.
void open_gpu(int gpu);

/// Waits for all work on the current GPU, whichever stream or library has queued it.
void wait_for_gpu();

/// The bytes that are free on GPU number `gpu` of `find_gpus()`.
double available_memory(int gpu);

/// `cores` is the number of the host's cores that may compile kernels.
std::unique_ptr<Backend> make_backend(int gpu, TransformPath path, int cores);

/// Describes the versions of CUDA's libraries, or says that the build has none.
std::string libraries();

}  // namespace whorl::cuda
