#pragma once

#include <cuda_runtime_api.h>

#include <future>
#include <map>

#include "core/handle.hpp"
#include "solver/backend/memory_counter.hpp"
#include "solver/cuda/compiler.hpp"
#include "solver/cuda/cuda.hpp"

namespace whorl::cuda {

using Stream = Handle<cudaStream_t, cudaStreamDestroy>;

/// On the current GPU. It waits for no other.
Stream make_stream();

class Context;

/// Memory that plans take turns with. It moves when one reserves more than any before.
class SharedArea {
 public:
  explicit SharedArea(Context& context) : context_(&context) {}

  void reserve(std::size_t bytes);
  std::byte* get() const { return static_cast<std::byte*>(memory_.get()); }

 private:
  Context* context_;
  Memory memory_;
  std::size_t bytes_ = 0;
};

/// What the plans on one GPU share. They all run on one stream, so they can share scratch too.
class Context {
 public:
  explicit Context(int gpu);

  const Gpu& gpu() const { return gpu_; }
  cudaStream_t stream() const { return stream_.get(); }
  const MemoryCounter& memory_counter() const { return memory_counter_; }

  /// Zeroed.
  Memory allocate(std::size_t bytes);

  /// cuFFT's.
  SharedArea& work_area() { return work_area_; }
  /// The two sides of the inner passes.
  SharedArea& real_rows() { return real_rows_; }
  SharedArea& dense_rows() { return dense_rows_; }

  /// Starts compiling on another thread, unless it has been asked for before.
  std::shared_future<Image> compile(const Program& program);

 private:
  Gpu gpu_;
  Stream stream_;
  MemoryCounter memory_counter_;
  SharedArea work_area_{*this}, real_rows_{*this}, dense_rows_{*this};
  std::map<Program, std::shared_future<Image>> images_;
};

}  // namespace whorl::cuda
