// Columns carries named numbers from the diagnostics to the CSV tables.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace whorl {

/// Some rows of a table, stored by column. A value that is not finite counts as undefined.
struct Columns {
  std::vector<std::string> names;
  std::vector<std::vector<double>> values;  ///< one vector per column, all of equal length

  void add(std::string name, std::vector<double> column) {
    names.push_back(std::move(name));
    values.push_back(std::move(column));
  }
  /// Adds a column to a table that has a single row.
  void add(std::string name, double value) { add(std::move(name), std::vector{value}); }

  bool has(const std::string& name) const { return std::ranges::count(names, name) > 0; }
  const std::vector<double>& column(const std::string& name) const {
    return values.at(std::ranges::find(names, name) - names.begin());
  }
  /// Returns the named column's value in the first row.
  double operator[](const std::string& name) const { return column(name).front(); }
  std::size_t rows() const { return values.front().size(); }
};

inline Columns join(Columns left, const Columns& right) {
  left.names.insert(left.names.end(), right.names.begin(), right.names.end());
  left.values.insert(left.values.end(), right.values.begin(), right.values.end());
  return left;
}

/// Returns `count` values: 0, `spacing`, 2 `spacing`, ...
inline std::vector<double> multiples(std::size_t count, double spacing = 1) {
  std::vector<double> column(count);
  for (std::size_t i = 0; i < count; ++i) column[i] = static_cast<double>(i) * spacing;
  return column;
}

}  // namespace whorl
