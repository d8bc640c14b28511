// Lends out spectral components that are idle between steps. The registers of the time-stepping
// scheme hold nothing then, so diagnostics and new fields can work in them at no cost in memory.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/layout.hpp"

namespace whorl {

class ScratchPool;

/// Some consecutive components, which are the holder's for as long as this handle lives. The pool
/// must outlive the handle.
class ScratchComponents {
 public:
  ScratchComponents(ScratchComponents&& other) noexcept
      : pool_(std::exchange(other.pool_, nullptr)), components_(other.components_) {}
  ScratchComponents& operator=(ScratchComponents&&) = delete;
  ~ScratchComponents();

  /// The number of the first component, counted like those of the solver's state.
  int first() const { return components_.first; }

 private:
  friend ScratchPool;
  ScratchComponents(ScratchPool& pool, Range components) : pool_(&pool), components_(components) {}

  ScratchPool* pool_;
  Range components_;
};

class ScratchPool {
 public:
  explicit ScratchPool(Range components) : first_(components.first), is_lent_(components.count) {}
  ScratchPool(const ScratchPool&) = delete;
  ScratchPool& operator=(const ScratchPool&) = delete;

  /// The components hold whatever their last user left. Throws Failure if too few are idle.
  [[nodiscard]] ScratchComponents borrow(int count) {
    const auto found = std::search_n(is_lent_.begin(), is_lent_.end(), count, false);
    if (found == is_lent_.end()) {
      throw Failure("{} components of scratch memory are wanted, and they are not idle", count);
    }
    std::fill_n(found, count, true);
    return {*this, {first_ + static_cast<int>(found - is_lent_.begin()), count}};
  }

  /// A step takes every component, so it cannot overwrite one that is still lent.
  [[nodiscard]] ScratchComponents borrow_all() { return borrow(static_cast<int>(is_lent_.size())); }

 private:
  friend ScratchComponents;
  void take_back(Range components) {
    std::fill_n(is_lent_.begin() + (components.first - first_), components.count, false);
  }

  int first_;
  std::vector<bool> is_lent_;
};

inline ScratchComponents::~ScratchComponents() {
  if (pool_ != nullptr) pool_->take_back(components_);
}

}  // namespace whorl
