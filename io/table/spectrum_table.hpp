#pragma once

#include <utility>
#include <vector>

#include "io/file/files.hpp"

namespace whorl {

/// E(k), from a text file with two columns, or with headings that say which they are. Spaces, tabs,
/// commas or semicolons part them. Titles before the first row, blank lines and whatever follows a
/// # are skipped. A line that looks like a mistyped row is an error, and never a title.
class SpectrumTable {
 public:
  /// Throws BadInput, with the line.
  explicit SpectrumTable(const Path& path);

  /// A power law from each row to the next, or a straight line where one of them has a zero. Zero
  /// outside the table.
  double operator()(double k) const;

  /// The least k above zero and the greatest k among the rows.
  std::pair<double, double> range() const;

 private:
  std::vector<std::pair<double, double>> rows_;
};

}  // namespace whorl
