// Allocates GPU memory, and starts compilations in the background.
#include "solver/cuda/context.hpp"

#include "core/text.hpp"
#include "solver/cuda/check.hpp"
#include "solver/cuda/cuda.hpp"

namespace whorl::cuda {

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreate");
  return Stream(stream);
}

Context::Context(int gpu) : gpu_(find_gpus().gpus.at(gpu)) {
  open_gpu(gpu);
  stream_ = make_stream();
}

Memory Context::allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  void* address = nullptr;
  if (const cudaError_t code = cudaMalloc(&address, bytes); code != cudaSuccess) {
    throw Failure("cannot allocate {} on the GPU: {}; use a smaller grid or more GPUs",
                  readable_bytes(static_cast<double>(bytes)), cudaGetErrorString(code));
  }
  Memory memory = memory_counter_.track(Memory(address, cudaFree), bytes);
  check(cudaMemsetAsync(address, 0, bytes, stream()), "cudaMemsetAsync");
  return memory;
}

void SharedArea::reserve(std::size_t bytes) {
  if (bytes <= bytes_) return;
  check(cudaStreamSynchronize(context_->stream()), "cudaStreamSynchronize");
  memory_ = nullptr;
  bytes_ = 0;
  memory_ = context_->allocate(bytes);
  bytes_ = bytes;
}

std::shared_future<Image> Context::compile(const Program& program) {
  std::shared_future<Image>& image = images_[program];
  if (!image.valid()) {
    image = std::async(std::launch::async, cuda::compile, program, gpu_.architecture);
  }
  return image;
}

}  // namespace whorl::cuda
