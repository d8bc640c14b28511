// The GPU back end: fused kernels, and cuFFT with callbacks, all compiled by NVRTC at start-up.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "solver/backend/backend.hpp"

namespace whorl {

/// How a GPU gets data into and out of its transforms.
enum class TransformPath {
  automatic,  ///< for each pass, the first of these that it has and that passes its check
  fused,      ///< whorl's own kernels, which span the turn-arounds
  callbacks,  ///< loads and stores inside cuFFT's kernels
  plain,      ///< loads and stores as kernels of their own
};

}  // namespace whorl

namespace whorl::cuda {

struct Gpu {
  std::string name;
  int architecture;  ///< 90 for compute capability 9.0
  double memory;     ///< bytes
  std::string uuid;
  int shared_limit;     ///< the bytes of shared memory that a block can have
  int largest_cluster;  ///< of blocks that can reach each other's
};

struct SumMeans {
  std::vector<Gpu> gpus;
  std::string what_is_missing;  ///< if there are none
};

SumMeans survey();

/// Makes a GPU of the survey this thread's, and creates its context.
void open_gpu(int gpu);

/// The bytes that are free on a GPU of the survey.
double available_memory(int gpu);

std::unique_ptr<Backend> make_backend(int gpu, TransformPath path);

/// The versions of CUDA's libraries, or that the build has none.
std::string libraries();

}  // namespace whorl::cuda
