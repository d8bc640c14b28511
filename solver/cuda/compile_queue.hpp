// Compiles programs side by side, on a limited number of threads. It needs no GPU.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "solver/cuda/compiler.hpp"

namespace whorl::cuda {

/// Its destructor waits for the compilations that have begun, and drops the others.
class CompileQueue {
 public:
  using Compiler = std::function<Image(const Program&)>;

  CompileQueue(int most_threads, Compiler compiler)
      : most_threads_(most_threads), compiler_(std::move(compiler)) {}
  CompileQueue(const CompileQueue&) = delete;
  CompileQueue& operator=(const CompileQueue&) = delete;
  ~CompileQueue();

  /// Queues a program, unless it has been queued before. Programs begin in the order that they were
  /// queued. The future throws what the compiler has thrown.
  std::shared_future<Image> add(const Program& program);

 private:
  void work();

  int most_threads_;
  Compiler compiler_;
  std::map<Program, std::shared_future<Image>> images_;
  std::vector<std::thread> threads_;

  std::mutex mutex_;  ///< guards the members below
  std::condition_variable changed_;
  std::deque<std::packaged_task<Image()>> waiting_;
  bool is_closing_ = false;
};

}  // namespace whorl::cuda
