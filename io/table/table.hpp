// This file is the interface for writing a run's CSV tables, and for truncating them at a restart.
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

  /// Appends the rows of one step. Numbers read back exactly, and undefined values are left empty.
  /// Every call must pass the same columns. An existing file keeps any other columns that it has,
  /// and gains those that it lacks.
  void add(Index step, const Columns& rows);
  void sync();

  bool has_rows() const;

 private:
  /// The values of one step, row after row.
  struct Block {
    Index step;
    std::vector<double> values;
  };

  void remember(Index step, const Columns& rows);
  /// Opens the file, and appends the recent rows that it lacks. The rows from `new_step` on have
  /// not been written before.
  void open(Index new_step);
  /// Prepares an existing file for more rows. Returns the step after which rows must be appended.
  Index adopt(Index new_step);
  std::string text_of(const Block& block) const;

  Path path_;
  Log& log_;
  std::vector<std::string> names_;    ///< the columns of a Block
  std::vector<std::string> heading_;  ///< the columns of the file
  std::optional<GrowingFile> file_;

  /// The most recent rows. An editor saves the table as it was when it was opened, and these
  /// restore the rows that were written in the meantime.
  std::deque<Block> recent_;
  std::size_t recent_values_ = 0;
  std::optional<Index> forgotten_step_;  ///< the last step that was dropped from `recent_`
};

/// Returns whether the table has rows after `step`, counting a partial row from a killed run.
/// Throws BadInput, with the line number, if any part of the table cannot be read.
bool has_rows_after(const Path& table, Index step);
/// Returns whether the table exists, and begins before `step`.
bool has_rows_before(const Path& table, Index step);
/// Removes the rows after `step`. If the table cannot be read, it throws BadInput and leaves the
/// file unchanged.
void remove_rows_after(const Path& table, Index step, Log& log);

}  // namespace whorl
