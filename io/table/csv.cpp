// This file splits CSV text into lines and cells, and parses the numbers in them.
#include "io/table/csv.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"

namespace whorl::csv {
namespace {

constexpr std::size_t longest_line = std::size_t{1} << 20U;

/// Removes the quoted text from the start of `rest`, and returns it. Inside the quotes, "" stands
/// for one quote.
std::string take_quoted(std::string_view& rest) {
  std::string text;
  while (rest.starts_with('"')) {
    const std::size_t end = rest.find('"', 1);
    if (end == std::string_view::npos) throw BadInput("a quote is not closed on this line");
    text += rest.substr(1, end - 1);
    rest.remove_prefix(end + 1);
    if (rest.starts_with('"')) text += '"';
  }
  return text;
}

std::optional<double> plain_number_in(std::string_view cell) {
  const char* end = cell.data() + cell.size();
  double number = 0;
  const auto [stop, error] = std::from_chars(cell.data(), end, number);
  return error == std::errc{} && stop == end ? std::optional(number) : std::nullopt;
}

}  // namespace

LineReader::LineReader(const Path& path) : file_(path, O_RDONLY) {}

bool LineReader::has_more() {
  if (position_ == buffer_.size()) {
    earlier_bytes_ += buffer_.size();
    buffer_ = file_.read(std::size_t{1} << 16U);
    position_ = 0;
  }
  return !buffer_.empty();
}

bool LineReader::next() {
  if (!has_more()) return false;
  line_.text.clear();
  line_.ending = "";
  ++line_.number;
  while (line_.ending.empty() && has_more()) {
    const std::string_view rest = std::string_view(buffer_).substr(position_);
    const auto* end = std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; });
    line_.text.append(rest.begin(), end);
    position_ += end - rest.begin();
    if (line_.text.size() > longest_line) {
      // A crash can leave a long run of zero bytes in a file, which is shortened to one here.
      if (line_.text.find('\0') == std::string::npos) throw BadInput("it is longer than 1 MiB");
      line_.text.assign(1, '\0');
    }
    if (end != rest.end()) line_.ending = buffer_[position_++] == '\n' ? "\n" : "\r";
  }
  if (line_.ending == "\r" && has_more() && buffer_[position_] == '\n') {
    line_.ending = "\r\n";
    ++position_;
  }
  return true;
}

bool is_comment(std::string_view text) {
  constexpr std::array errors{"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"};
  text = trimmed(text);
  return text.starts_with('#') &&
         std::ranges::none_of(errors, [&](const char* error) { return text.starts_with(error); });
}

char separator_of(std::string_view line) {
  for (const char separator : {'\t', ';', ','}) {
    if (trimmed(line).find(separator) != std::string_view::npos) return separator;
  }
  return ' ';
}

std::vector<std::string> cells_of(std::string_view line, char separator) {
  std::vector<std::string> cells;
  std::string_view rest = separator == ' ' ? trimmed(line) : line;
  while (true) {
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    cells.push_back(take_quoted(rest));
    const std::size_t end = rest.find(separator);
    cells.back() += trimmed(rest.substr(0, end));
    if (end == std::string_view::npos) return cells;
    rest.remove_prefix(end + 1);
  }
}

std::string quoted(const std::string& cell) {
  if (cell.find_first_of(",;\t\"") == std::string::npos) return cell;
  std::string text = "\"";
  for (const char c : cell) text.append(c == '"' ? 2 : 1, c);
  return text + '"';
}

std::optional<double> number_in(std::string_view cell, char separator) {
  if (const auto number = plain_number_in(cell)) return number;
  constexpr std::array<std::string_view, 4> undefined{"", "na", "n/a", "#n/a"};
  std::string text = lower_case(trimmed(cell));
  if (std::ranges::count(undefined, text) > 0) return std::nan("");
  if (separator != ',') std::ranges::replace(text, ',', '.');
  return plain_number_in(text.starts_with('+') ? text.substr(1) : text);
}

}  // namespace whorl::csv
