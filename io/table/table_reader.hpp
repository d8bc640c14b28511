// TableReader reads back one of a run's tables, which another program may have saved in its own
// form.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "io/table/csv.hpp"

namespace whorl {

/// The reader accepts any line ends, a byte-order mark, quotes, and commas, semicolons, tabs or
/// spaces between cells. The columns may come in any order. Titles above the header, blank lines,
/// comments and a first column of row numbers are skipped. For anything else it throws BadInput,
/// with the line number.
///
/// "Plain" below means the form in which whorl writes a table.
class TableReader {
 public:
  /// Opens the file, and reads up to and including the header.
  explicit TableReader(Path path);

  /// Returns the column names, with step and time first. There are none if the file is empty.
  const std::vector<std::string>& columns() const { return columns_; }

  /// Moves to the next row, or returns false at the end. It skips partial rows that a killed or
  /// crashed run has left, provided that they come after the step `intact_to`.
  bool next(Index intact_to);
  Index step() const { return step_; }
  /// Returns the current row in plain form, without a line end.
  std::string plain_row() const;

  /// These return whether the file is plain up to the end of the current row, and that part's
  /// length.
  bool is_plain() const { return is_plain_; }
  std::uintmax_t bytes_read() const { return lines_.bytes_read(); }
  /// Returns whether `next` has skipped a partial row.
  bool was_cut_short() const { return first_remains_ > 0; }

 private:
  /// The first defined value in a column, which decides whether the column holds numbers or text.
  struct FirstValue {
    Index line = 0;
    bool is_number = false;
    std::string text{};
  };

  [[noreturn]] void refuse(Index line, const std::string& fault) const;
  void find_header();
  bool read_header(std::string_view text);
  bool find_row(Index intact_to);
  bool read_row(std::string_view text);
  void read_step();
  void check_value(std::size_t column);

  Path path_;
  csv::LineReader lines_;
  bool is_plain_ = true;
  Index first_remains_ = 0;  ///< the number of the first line that was cut short

  char header_separator_ = ',';
  std::vector<std::string> names_;  ///< the cells of the header, of which some may be empty
  std::vector<std::string> columns_;
  std::vector<std::size_t> places_;  ///< each column's position among the cells of a line
  std::vector<FirstValue> first_values_;

  char separator_ = ',';
  std::vector<std::string> cells_;
  Index step_ = -1;
};

/// Adds advice to an error from TableReader, for when the error keeps a run from starting.
BadInput with_remedy_for_table(const BadInput& error);

/// Returns the header line of a table in plain form, with its line end.
std::string plain_header(const std::vector<std::string>& columns);

}  // namespace whorl
