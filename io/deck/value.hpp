// This file defines the values that a deck's keys can hold.
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "core/portable.hpp"

namespace whorl {

class DeckNames;

struct Value {
  /// Marks a table. The table's keys are stored as separate entries.
  struct Table {};
  using List = std::vector<Value>;

  std::variant<Table, bool, Index, double, std::string, List> data;
  /// The text as typed on the command line. It is kept because `2026`, for example, parses as a
  /// number but may be meant as the name of a directory.
  std::string spelling{};
  /// What the names in a formula mean. A Section sets this in the value that it gives a codec.
  DeckNames* names = nullptr;

  template <class T>
  const T* as() const {
    return std::get_if<T>(&data);
  }
};

/// Formats a value as TOML. Numbers read back exactly, and a string is also valid JSON.
std::string to_text(const Value& value);

struct Entry {
  static constexpr int command_line = 0;
  static constexpr int inherited = -1;  ///< from the deck of the fields that are being analysed

  Value value;
  int line = command_line;

  bool is_override() const { return line == command_line; }
};

/// A deck's entries, by dotted key. The tables of a list are named by their index: `initial.u.0`.
using Entries = std::map<std::string, Entry>;

}  // namespace whorl
