// Writes a run's CSV tables, and cuts them back for a restart.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "core/columns.hpp"
#include "core/portable.hpp"
#include "io/file/growing_file.hpp"
#include "io/file/log.hpp"

namespace whorl {

/// A CSV file that grows by whole rows, so that it can be read while the run goes on. Its first
/// column is the step.
///
/// The user may delete, edit or replace the file at any time. No row that it then holds is lost,
/// and later rows go to the file that has the table's name. The log says what was done.
class Table {
 public:
  Table(Path path, Log& log) : path_(std::move(path)), log_(log) {}

  /// Numbers read back exactly, and an undefined one is left empty. Every call must bring the same
  /// columns. If the file has others, it keeps them, and gains those that it lacks.
  void add(Index step, const Columns& rows);
  void sync();

  bool has_rows() const;

 private:
  /// The rows of one step, one after another.
  struct Block {
    Index step;
    std::vector<double> values;
  };

  void remember(Index step, const Columns& rows);
  /// Opens the file, and gives it the rows that it lacks. Those from `new_step` on were never in
  /// it.
  void open(Index new_step);
  /// Makes an existing file ready for more rows, and returns the last step that need not be added.
  Index adopt(Index new_step);
  std::string text_of(const Block& block) const;

  Path path_;
  Log& log_;
  std::vector<std::string> names_;    ///< of the values in a block
  std::vector<std::string> heading_;  ///< of the file
  std::optional<GrowingFile> file_;

  /// An editor saves the table as it was when it was opened. These restore the rows since then.
  std::deque<Block> recent_;
  std::size_t recent_values_ = 0;
  std::optional<Index> forgotten_step_;  ///< the last one that has left `recent_`
};

/// Whether the table has rows after `step`, or what a kill has left of one. Throws BadInput, with
/// the line, if any part of it cannot be read.
bool has_rows_after(const Path& table, Index step);
/// Throws likewise, and then leaves the file as it is.
void remove_rows_after(const Path& table, Index step, Log& log);

}  // namespace whorl
