// SpectrumTable reads an energy spectrum E(k) from a text file, and interpolates it.
#pragma once

#include <utility>
#include <vector>

#include "io/file/files.hpp"

namespace whorl {

/// The file has the two columns k and E(k), or else headings that say which columns those are.
/// Columns may be separated by spaces, tabs, commas or semicolons. Titles before the first row,
/// blank lines and anything after a # are skipped. A line that looks like a mistyped row is an
/// error, and is never skipped as a title.
class SpectrumTable {
 public:
  /// Reads the file. Throws BadInput, with the line number, if it has a mistake.
  explicit SpectrumTable(const Path& path);

  /// Returns E(k), interpolated between rows by a power law, or linearly if either row has a zero.
  /// Outside the table's range it is zero.
  double operator()(double k) const;

  /// Returns the smallest positive k and the largest k in the table.
  std::pair<double, double> range() const;

 private:
  std::vector<std::pair<double, double>> rows_;
};

}  // namespace whorl
