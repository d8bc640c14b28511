// A Mistake says what is wrong with a formula, and where.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/format.hpp"

namespace whorl::formula {

class Mistake : public std::runtime_error {
 public:
  template <class... Args>
  explicit Mistake(fmt::format_string<Args...> format, Args&&... args)
      : runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}

  /// Returns this mistake with a place, in bytes from the formula's start, unless it has one.
  Mistake at(std::size_t offset) const {
    Mistake placed = *this;
    placed.offset_ = offset_.value_or(offset);
    return placed;
  }

  /// Returns the cause, and below it the nearby part of the formula with a caret under the place.
  std::string shown_in(std::string_view text) const;

  /// Whether this only follows from a mistake in another formula, which is reported there.
  bool is_consequence = false;

 private:
  std::optional<std::size_t> offset_;
};

}  // namespace whorl::formula
