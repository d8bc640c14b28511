// Keeps the plans of loops, so that each type of kernel is compiled only once.
#pragma once

#include <map>
#include <memory>

#include "solver/backend/backend.hpp"

namespace whorl {

/// Runs loops over one extent. A loop is planned when its type of kernel is first seen.
class LoopCache {
 public:
  LoopCache(Backend& backend, Extent extent) : backend_(&backend), extent_(extent) {}

  /// Plans a loop ahead of its first run, so that a GPU back end can compile it in the background.
  void plan(const LoopKernel& kernel) {
    std::unique_ptr<Loop>& loop = loops_[kernel.type()];
    if (!loop && extent_.cells() > 0) loop = backend_->loop(extent_, kernel);
  }

  void run(const LoopKernel& kernel, double* sums = nullptr) {
    plan(kernel);
    if (extent_.cells() > 0) {
      loops_.at(kernel.type())->run(kernel, sums);
    } else if (sums != nullptr) {
      backend_->zero(sums, kernel.n_sums() * sizeof(double));
    }
  }

 private:
  Backend* backend_;
  Extent extent_;
  std::map<Functor::Type, std::unique_ptr<Loop>> loops_;
};

}  // namespace whorl
