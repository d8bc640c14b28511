// This file reads the lines, cells and numbers of a table as spreadsheets, editors and scripts save
// it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/portable.hpp"
#include "io/file/files.hpp"

namespace whorl::csv {

struct Line {
  std::string text;
  std::string_view ending;  ///< "\n", "\r\n" or "\r"; a last line may have none
  Index number = 0;         ///< counted from 1
};

/// Reads a file of any size, a line at a time.
class LineReader {
 public:
  explicit LineReader(const Path& path);

  /// Moves to the next line, or returns false at the end. Throws BadInput if it is over 1 MiB long.
  bool next();
  const Line& line() const { return line_; }
  /// Returns the number of bytes up to the end of the current line.
  std::uintmax_t bytes_read() const { return earlier_bytes_ + position_; }

 private:
  /// Refills the buffer once it is used up, and returns false at the end of the file.
  bool has_more();

  File file_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::uintmax_t earlier_bytes_ = 0;
  Line line_;
};

/// Returns whether the text begins with a # that is not a spreadsheet's error, such as #DIV/0!.
bool is_comment(std::string_view text);

/// Returns the first of tab, semicolon and comma that occurs in the line, or else a space.
char separator_of(std::string_view line);

/// Splits a line into cells, without their quotes and outer spaces. If the separator is a space,
/// several spaces count as one. Throws BadInput if a quote is left open.
std::vector<std::string> cells_of(std::string_view line, char separator);

/// Returns a cell's text for a comma-separated file, in quotes if it needs them.
std::string quoted(const std::string& cell);

/// Returns the number in a cell, or nothing if the cell holds other text. A comma is a decimal mark
/// unless it is the separator. An empty cell, "nan" and "NA" give NaN.
std::optional<double> number_in(std::string_view cell, char separator);

}  // namespace whorl::csv
