#pragma once

#include <map>
#include <memory>
#include <typeindex>

#include "solver/backend/backend.hpp"

namespace whorl {

/// The loops over one extent, each planned when its kind of body first comes.
class LoopCache {
 public:
  LoopCache(Backend& backend, Extent extent) : backend_(&backend), extent_(extent) {}

  /// Lets a GPU compile it in the background.
  void plan(const LoopKernel& body) {
    std::unique_ptr<Loop>& loop = loops_[body.type()];
    if (!loop && extent_.cells() > 0) loop = backend_->loop(extent_, body);
  }

  void run(const LoopKernel& body, double* sums = nullptr) {
    plan(body);
    if (extent_.cells() > 0) {
      loops_.at(body.type())->run(body, sums);
    } else if (sums != nullptr) {
      backend_->zero(sums, body.n_sums() * sizeof(double));
    }
  }

 private:
  Backend* backend_;
  Extent extent_;
  std::map<std::type_index, std::unique_ptr<Loop>> loops_;
};

}  // namespace whorl
