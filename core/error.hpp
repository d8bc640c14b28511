// This file defines the exceptions that report every error. `main` turns one into a message and an
// exit status.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "core/format.hpp"

namespace whorl {

enum class Exit { done = 0, failure = 1, bad_input = 2, blew_up = 3, paused = 75, stopped = 76 };

class Error : public std::runtime_error {
 public:
  Error(Exit status, const std::string& message) : runtime_error(message), status_(status) {}

  Exit status() const { return status_; }

 private:
  Exit status_;
};

template <Exit Status>
class ErrorWith : public Error {
 public:
  template <class... Args>
  explicit ErrorWith(fmt::format_string<Args...> format, Args&&... args)
      : Error(Status, fmt::format(format, std::forward<Args>(args)...)) {}
};

/// A file, a device or a library has failed.
using Failure = ErrorWith<Exit::failure>;
/// The user's request is invalid or cannot be met. This is thrown only before anything is written.
using BadInput = ErrorWith<Exit::bad_input>;
/// The solution has become numerically unstable, and is no longer meaningful.
using BlowUp = ErrorWith<Exit::blew_up>;

/// Converts any exception to an Error with a message for the user.
inline Error as_error(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception)) return *error;
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) {
    return {Exit::failure, "out of memory; use a smaller grid or more nodes"};
  }
  return {Exit::failure, exception.what()};
}

}  // namespace whorl
