// Allocates GPU memory, and starts compilations in the background.
#include "solver/cuda/context.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "core/text.hpp"
#include "solver/cuda/check.hpp"
#include "solver/cuda/cuda.hpp"

namespace whorl::cuda {
namespace {

/// The most programs that compile at once. Each takes its own memory, and a solver has few more.
constexpr int most_compilations = 16;

/// Keeps what has been compiled, so that a process's later solvers start quickly. Any thread may
/// call it.
Image compile_once(const Program& program, int architecture) {
  // A sweep over a deck's formulas makes new programs without end.
  constexpr std::size_t most_bytes = std::size_t{64} << 20U;
  static std::mutex mutex;
  static std::map<std::pair<Program, int>, Image> images;
  static std::size_t bytes = 0;

  std::unique_lock lock(mutex);
  if (const auto found = images.find({program, architecture}); found != images.end()) {
    return found->second;
  }
  lock.unlock();
  Image image = compile(program, architecture);
  lock.lock();
  if (bytes > most_bytes) {
    images.clear();
    bytes = 0;
  }
  bytes += image.size() + program.source.size();
  images[{program, architecture}] = image;
  return image;
}

}  // namespace

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreate");
  return Stream(stream);
}

Context::Context(int gpu, int cores)
    : gpu_(find_gpus().gpus.at(gpu)),
      compilations_(std::min(cores, most_compilations), [this](const Program& program) {
        return compile_once(program, gpu_.architecture);
      }) {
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

}  // namespace whorl::cuda
