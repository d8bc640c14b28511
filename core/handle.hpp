// Handle releases a C library's resource automatically, as std::unique_ptr does for memory.
#pragma once

#include <utility>

namespace whorl {

/// The sole owner of a C library's handle. The destructor passes the handle to `Release`.
template <class T, auto Release>
class Handle {
 public:
  Handle() = default;
  explicit Handle(T value) : value_(value), owns_(true) {}
  Handle(Handle&& other) noexcept
      : value_(other.value_), owns_(std::exchange(other.owns_, false)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(value_, other.value_);
    std::swap(owns_, other.owns_);
    return *this;
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    if (owns_) Release(value_);
  }

  T get() const { return value_; }

  /// Gives up ownership, so that the caller can release the handle and check for failure.
  T take() {
    owns_ = false;
    return value_;
  }

 private:
  T value_{};
  bool owns_ = false;
};

}  // namespace whorl
