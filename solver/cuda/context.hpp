// Holds what all plans on one GPU share: the stream, scratch memory and compiled programs.
#pragma once

#include <cuda_runtime_api.h>

#include "core/handle.hpp"
#include "solver/backend/memory_counter.hpp"
#include "solver/cuda/compile_queue.hpp"
#include "solver/cuda/cuda.hpp"

namespace whorl::cuda {

using Stream = Handle<cudaStream_t, cudaStreamDestroy>;

/// Creates a stream on the current GPU that does not synchronise with the default stream.
Stream make_stream();

class Context;

/// Scratch memory that several plans use, one at a time. Its address changes when a plan reserves
/// more than any before it, so call `get` at each use.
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

/// One GPU in use. All of its plans run on one stream, so they can share scratch memory.
class Context {
 public:
  Context(int gpu, int cores);

  const Gpu& gpu() const { return gpu_; }
  cudaStream_t stream() const { return stream_.get(); }
  const MemoryCounter& memory_counter() const { return memory_counter_; }

  /// Returns zeroed device memory.
  Memory allocate(std::size_t bytes);

  /// The work area of all cuFFT plans.
  SharedArea& work_area() { return work_area_; }
  /// Scratch for cuFFT's transforms along x: the rows in real space, and their spectra.
  SharedArea& real_rows() { return real_rows_; }
  SharedArea& dense_rows() { return dense_rows_; }

  /// Starts compiling a program on another thread. Each distinct program is compiled only once.
  std::shared_future<Image> compile(const Program& program) { return compilations_.add(program); }

 private:
  Gpu gpu_;
  Stream stream_;
  MemoryCounter memory_counter_;
  SharedArea work_area_{*this}, real_rows_{*this}, dense_rows_{*this};
  CompileQueue compilations_;
};

}  // namespace whorl::cuda
