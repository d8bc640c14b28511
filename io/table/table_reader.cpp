// This file finds a table's header, and validates each of its rows.
#include "io/table/table_reader.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <set>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

constexpr Index most_title_lines = 100;

bool is_digit(char c) { return '0' <= c && c <= '9'; }

/// Returns whether the text has only the characters that whorl itself writes in a row.
bool has_plain_characters(std::string_view text) {
  return std::ranges::all_of(text, [](char c) {
    return is_digit(c) || c == ',' || c == '.' || c == 'e' || c == '-' || c == '+';
  });
}

/// Returns whether an unreadable line is a partial row that a killed or crashed run has left after
/// the step `intact_to`.
bool is_remains_of_a_row(const csv::Line& line, Index intact_to) {
  const std::string_view text = std::string_view(line.text).substr(0, line.text.find('\0'));
  const bool is_cut_short = line.ending.empty() || text.size() < line.text.size();
  if (!is_cut_short || !has_plain_characters(text)) return false;
  if (text.find(',') == std::string_view::npos) return true;  // the step itself may lack digits
  Index step = 0;
  std::from_chars(text.data(), text.data() + text.size(), step);
  return step > intact_to;
}

/// Returns whether a number is ambiguous. "1,200" may mean 1200 in any file, and "1.200" may mean
/// 1200 in a file with semicolons.
bool may_have_thousands_mark(std::string_view cell, char separator) {
  const std::size_t mark = cell.find_first_of(separator == ';' ? ",." : ",");
  return mark <= 3 && cell.size() == mark + 4 && !cell.starts_with('0');
}

}  // namespace

TableReader::TableReader(Path path) : path_(std::move(path)), lines_(path_) {
  try {
    find_header();
  } catch (const BadInput& error) {
    refuse(lines_.line().number, error.what());
  }
  if (columns_.empty() && !is_plain_) {
    refuse(1, "there is no header that names the columns, step and time among them");
  }
}

void TableReader::refuse(Index line, const std::string& fault) const {
  throw BadInput("{}:{}: {}", path_.string(), line, fault);
}

void TableReader::find_header() {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  while (lines_.next() && lines_.line().number <= most_title_lines) {
    const csv::Line& line = lines_.line();
    std::string_view text = line.text;
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
      throw BadInput("it is in UTF-16, and must be in UTF-8");
    }
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    // numpy's savetxt writes the header as a comment.
    text.remove_prefix(std::min(text.find_first_not_of("# "), text.size()));
    if (read_header(text)) {
      is_plain_ = is_plain_ && line.ending == "\n" && plain_header(columns_) == line.text + '\n';
      return;
    }
    if (line.ending.empty() && std::string_view("step,time").starts_with(line.text)) return;
    is_plain_ = false;
  }
}

/// Returns false if the line is not the header.
bool TableReader::read_header(std::string_view text) {
  if (lower_case(text).find("step") == std::string::npos) return false;
  header_separator_ = csv::separator_of(text);
  std::vector<std::string> names = csv::cells_of(text, header_separator_);
  if (std::ranges::count(names, "step") == 0) {
    for (std::string& name : names) name = lower_case(name);
  }
  if (std::ranges::count(names, "step") == 0 || std::ranges::count(names, "time") == 0) {
    return false;
  }

  std::vector<std::size_t> places(names.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, std::greater{}, [&](std::size_t place) {
    return std::pair(names[place] == "step", names[place] == "time");
  });
  std::set<std::string> seen;
  for (const std::size_t place : places) {
    if (names[place].empty()) continue;
    if (!seen.insert(names[place]).second) {
      throw BadInput("two columns are called \"{:.40}\"", names[place]);
    }
    columns_.push_back(names[place]);
    places_.push_back(place);
  }
  first_values_.resize(columns_.size());
  names_ = std::move(names);
  return true;
}

bool TableReader::next(Index intact_to) {
  try {
    if (!find_row(intact_to)) return false;
  } catch (const BadInput& error) {
    refuse(lines_.line().number, error.what());
  }
  if (was_cut_short() && step_ <= intact_to) refuse(first_remains_, "the line is damaged");
  return true;
}

bool TableReader::find_row(Index intact_to) {
  while (!columns_.empty() && lines_.next()) {
    const csv::Line& line = lines_.line();
    try {
      if (read_row(line.text)) {
        const std::string& step = cells_[places_.front()];
        const bool is_as_written = separator_ == ',' && cells_.size() == columns_.size() &&
                                   has_plain_characters(line.text) &&
                                   std::ranges::all_of(step, is_digit);
        is_plain_ = is_plain_ && line.ending == "\n" && (is_as_written || plain_row() == line.text);
        return true;
      }
      is_plain_ = false;
    } catch (const BadInput&) {
      if (!is_remains_of_a_row(line, intact_to)) throw;
      if (!was_cut_short()) first_remains_ = line.number;
    }
  }
  return false;
}

/// Returns false if the line is blank or a comment.
bool TableReader::read_row(std::string_view text) {
  if (text.find_first_not_of(",; \t\"") == std::string_view::npos || csv::is_comment(text)) {
    return false;
  }
  // savetxt takes its header as a string, so the rows may have another separator.
  const bool is_like_header =
      header_separator_ != ' ' && text.find(header_separator_) != std::string_view::npos;
  separator_ = is_like_header ? header_separator_ : csv::separator_of(text);
  cells_ = csv::cells_of(text, separator_);
  if (cells_.size() <= std::ranges::max(places_)) {
    throw BadInput("the row has {}, but the header names {}", counted(std::ssize(cells_), "cell"),
                   counted(std::ssize(columns_), "column"));
  }
  // A first column without a name holds the row numbers of pandas or R.
  for (std::size_t place = 1; place < cells_.size(); ++place) {
    if (cells_[place].empty() || (place < names_.size() && !names_[place].empty())) continue;
    throw BadInput("cell {} holds \"{:.40}\", but the header has no name for it", place + 1,
                   cells_[place]);
  }
  for (std::size_t column = 1; column < columns_.size(); ++column) check_value(column);
  read_step();
  return true;
}

void TableReader::read_step() {
  constexpr double largest = 9e18;
  const std::string& cell = cells_[places_.front()];
  const double step = csv::number_in(cell, separator_).value_or(-1);
  if (step < 0 || step >= largest || step != std::floor(step) ||
      may_have_thousands_mark(cell, separator_)) {
    throw BadInput("the step must be a whole number with no thousands mark, not \"{:.40}\"", cell);
  }
  if (static_cast<Index>(step) < step_) {
    throw BadInput("step {} comes after step {}, and the rows must be in order of step",
                   static_cast<Index>(step), step_);
  }
  step_ = static_cast<Index>(step);
}

/// Checks that a column holds either numbers or text, such as the user's remarks, but not both.
void TableReader::check_value(std::size_t column) {
  const std::string& cell = cells_[places_[column]];
  const std::optional<double> number = csv::number_in(cell, separator_);
  const bool is_time = column == 1;
  if (is_time && !(number && std::isfinite(*number))) {
    throw BadInput("the time must be a number, not \"{:.40}\"", cell);
  }
  if (number && std::isnan(*number)) return;

  // Text never contains a zero byte, so such a line is damaged.
  if (cell.find('\0') != std::string::npos) throw BadInput("the line holds zero bytes");
  FirstValue& first = first_values_[column];
  if (first.line == 0) first = {lines_.line().number, number.has_value(), cell};
  if (first.is_number == number.has_value()) return;
  throw BadInput(
      "the column {} mixes numbers and text: it has \"{:.40}\" here, and \"{:.40}\" on "
      "line {}",
      columns_[column], cell, first.text, first.line);
}

std::string TableReader::plain_row() const {
  std::string text = std::to_string(step_);
  for (const std::size_t place : std::span(places_).subspan(1)) {
    text += ',';
    const std::optional<double> number = csv::number_in(cells_[place], separator_);
    if (!number) {
      text += csv::quoted(cells_[place]);
    } else if (!std::isnan(*number)) {
      fmt::format_to(std::back_inserter(text), "{}", *number);
    }
  }
  return text;
}

BadInput with_remedy_for_table(const BadInput& error) {
  return BadInput("{}; correct the file, or move it away to begin a new table", error.what());
}

std::string plain_header(const std::vector<std::string>& columns) {
  std::string text;
  for (const std::string& name : columns) text += (text.empty() ? "" : ",") + csv::quoted(name);
  return text + '\n';
}

}  // namespace whorl
