// Replaces the GPU back end in a build without the CUDA toolkit, and reports that there is no GPU.
#include "core/error.hpp"
#include "solver/cuda/cuda.hpp"

namespace whorl::cuda {

GpuInventory find_gpus() {
  return {{}, "this whorl was built without CUDA; rebuild it with the CUDA toolkit, 12.8 or later"};
}

void open_gpu(int /*gpu*/) {}

void wait_for_gpu() {}

double available_memory(int /*gpu*/) { return 0; }

std::unique_ptr<Backend> make_backend(int /*gpu*/, TransformPath /*path*/, int /*cores*/) {
  throw Failure("{}", find_gpus().what_is_missing);
}

std::string libraries() { return "built without CUDA"; }

}  // namespace whorl::cuda
