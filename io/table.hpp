#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/columns.hpp"
#include "core/portable.hpp"
#include "io/files.hpp"

namespace whorl {

/// A CSV file that grows by whole rows, so that it can be read while the run goes on. Its first
/// column is the step.
class Table {
 public:
  explicit Table(Path path) : path_(std::move(path)) {}

  /// Numbers read back exactly, and an undefined one is left empty. Every call must bring the same
  /// columns. If the file has others, it keeps them, and gains those that it lacks.
  void add(Index step, const Columns& rows);
  void sync();

  bool has_rows() const;
  /// Removes the rows after `step`, and whatever a kill has left of one.
  void cut_back(Index step) const;

 private:
  std::string text_of(Index step, const Columns& rows) const;

  Path path_;
  std::vector<std::string> heading_;
  std::optional<File> file_;
};

}  // namespace whorl
