// Every error is one of these exceptions. `main` turns it into a message and an exit status.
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

/// A file, a device or a library let us down.
using Failure = ErrorWith<Exit::failure>;
/// The request cannot be met as it stands. Thrown only before anything is written.
using BadInput = ErrorWith<Exit::bad_input>;
/// The solution is no longer meaningful.
using BlowUp = ErrorWith<Exit::blew_up>;

/// Any exception, as the user should see it.
inline Error as_error(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception)) return *error;
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) {
    return {Exit::failure, "out of memory; use a smaller grid or more nodes"};
  }
  return {Exit::failure, exception.what()};
}

}  // namespace whorl
