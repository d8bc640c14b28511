// This file parses a table of E(k), telling its titles and headings from its rows of numbers.
#include "io/table/spectrum_table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <functional>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/file/text_file.hpp"
#include "io/table/csv.hpp"

namespace whorl {
namespace {

using Cells = std::vector<std::string>;

constexpr char any_space = ' ';

bool has_digit(const std::string& text) {
  return text.find_first_of("0123456789") != std::string::npos;
}

char separator_of(const std::string& line) {
  const std::string body = line.substr(0, line.find_last_not_of(",; \t\r") + 1);
  if (body.find(';') != std::string::npos) return ';';
  return body.find(',') != std::string::npos ? ',' : any_space;
}

/// Splits a line into lower-case cells. If semicolons separate the columns, a comma is a decimal
/// mark. Brackets after a word are taken to hold a unit, and are dropped.
Cells cells_of(const std::string& line, char separator) {
  const std::string separators = separator == any_space ? " \t,;" : std::string(1, separator);
  Cells cells(1);
  int depth = 0;
  for (const char c : line) {
    if (c == '(' || c == '[') ++depth;
    if (depth == 0 && separators.find(c) != std::string::npos) {
      if (separator != any_space || !cells.back().empty()) cells.emplace_back();
    } else if (c != '"' && (depth == 0 || cells.back().find_first_of("0123456789") == 0)) {
      cells.back() += c == ',' && separator == ';' ? '.' : c;
    }
    if ((c == ')' || c == ']') && depth > 0) --depth;
  }
  for (std::string& cell : cells) cell = lower_case(trimmed(cell));
  if (separator == any_space) std::erase(cells, "");
  return cells;
}

/// Returns the number of cells up to and including the last one that is not empty.
std::size_t filled(const Cells& cells) {
  return cells.rend() -
         std::find_if_not(cells.rbegin(), cells.rend(), std::mem_fn(&std::string::empty));
}

std::optional<double> number_in(std::string cell) {
  std::ranges::replace(cell, 'd', 'e');  // Fortran may write an exponent with a d
  const char* end = cell.data() + cell.size();
  double number = 0;
  const auto [stop, error] =
      std::from_chars(cell.data() + (cell.starts_with('+') ? 1 : 0), end, number);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return number;
}

struct Headings {
  std::size_t count, k, energy;
};

/// Returns the columns of k and E if `title` names both, and has a word for each cell of `row`.
std::optional<Headings> headings_in(const std::string& title, const Cells& row) {
  for (const char separator : {'\t', separator_of(title)}) {
    const Cells words = cells_of(title, separator);
    const auto find = [&](std::initializer_list<std::string_view> names) -> std::size_t {
      return std::ranges::find_first_of(words, names) - words.begin();
    };
    const Headings found{filled(words), find({"k", "kappa", "wavenumber"}),
                         find({"e", "ek", "e_k", "energy", "kinetic_energy"})};
    const bool is_prose = find({"vs", "vs.", "versus", "against"}) < words.size();
    if (std::max(found.k, found.energy) < words.size() && !is_prose && filled(row) <= found.count &&
        found.count <= row.size()) {
      return found;
    }
  }
  return std::nullopt;
}

/// Returns the headings in the nearest title line that has any. `titles` has the nearest first.
std::optional<Headings> headings_for(const Cells& row, const std::deque<std::string>& titles) {
  for (const std::string& title : titles) {
    if (const auto headings = headings_in(title, row)) return headings;
  }
  return std::nullopt;
}

/// Returns whether the cell looks like a mistyped number, such as "1..0", "0.5x" or "l".
bool is_nearly_a_number(const std::string& cell) {
  const auto strays = std::ranges::count_if(cell, [](char c) {
    return std::string_view("0123456789.+-ed").find(c) == std::string_view::npos;
  });
  return cell == "l" || cell == "o" || (strays <= 1 && has_digit(cell));
}

/// Returns whether the cell looks like a date, such as "2024-03-28" or "28.03.2024".
bool is_date(const std::string& cell) {
  const auto is_mark = [](char c) { return c == '-' || c == '/' || c == '.'; };
  const auto has_marks = [&](int first, int second) {
    return is_mark(cell[first]) && cell[first] == cell[second];
  };
  return cell.size() >= 10 && (has_marks(4, 7) || has_marks(2, 5));
}

/// Returns whether a line that does not begin with a number is a row with a mistake in it. If it
/// were taken for a title, it would be dropped silently.
bool is_mistyped_row(const Cells& cells) {
  const std::string& first = cells.front();
  if (is_date(first)) return false;
  if (std::ranges::all_of(cells, is_nearly_a_number)) return true;
  // The first cell may also be like "ca.1", a spreadsheet's error, or a number in another script.
  const bool is_foreign =
      std::ranges::all_of(first, [](unsigned char c) { return c >= 0x80 || c == '.'; });
  return cells.size() == 2 && number_in(cells.back()) &&
         (has_digit(first) || first.starts_with('#') || is_foreign);
}

/// Returns whether a line is a row of data rather than a title. A title may contain numbers, but
/// not at its start or in the columns of k and E.
bool is_row(Cells cells, const std::optional<Headings>& headings) {
  const bool has_values =
      headings && (number_in(cells[headings->k]) || number_in(cells[headings->energy]));
  std::erase(cells, "");
  if (cells.empty() || cells.front().starts_with('%') || cells.front().starts_with('!')) {
    return false;
  }
  return has_values || number_in(cells.front().substr(0, cells.front().find_first_of(" \t"))) ||
         is_mistyped_row(cells);
}

std::string without_comment(const std::string& line) {
  std::size_t start = line.find('#');
  while (start != std::string::npos && !csv::is_comment(std::string_view(line).substr(start))) {
    start = line.find('#', start + 1);
  }
  return line.substr(0, start);
}

std::pair<double, double> row_of(Cells cells, const std::optional<Headings>& headings) {
  if (!headings) std::erase(cells, "");
  const Headings columns = headings.value_or(Headings{2, 0, 1});
  if (filled(cells) > columns.count) {
    throw BadInput(
        "the row has {} cells rather than {}. Beside k and E(k), columns need headings; a decimal "
        "comma needs semicolons between them; and thousands take no mark",
        filled(cells), columns.count);
  }
  cells.resize(columns.count);
  const auto read = [](const std::string& cell, const char* name) {
    const std::optional<double> number = number_in(cell);
    if (number && *number >= 0 && std::isfinite(*number)) return *number;
    throw BadInput("{} must be a number that is not negative, not \"{:.40}\"", name, cell);
  };
  return {read(cells[columns.k], "k"), read(cells[columns.energy], "E(k)")};
}

}  // namespace

SpectrumTable::SpectrumTable(const Path& path) {
  constexpr std::size_t most_titles = 8;
  std::deque<std::string> titles;
  std::optional<Headings> headings;
  int number = 0;
  for (const std::string& line :
       lines_of(with_plain_spaces(read_text_file(path, "a spectrum", 64)))) {
    ++number;
    const std::string text = without_comment(line);
    const Cells cells = cells_of(text, separator_of(text));
    if (rows_.empty()) headings = headings_for(cells, titles);
    if (rows_.empty() && !is_row(cells, headings)) {
      titles.push_front(line.substr(std::min(line.find_first_not_of("#%! "), line.size())));
      if (titles.size() > most_titles) titles.pop_back();
    } else if (filled(cells) > 0) {
      try {
        rows_.push_back(row_of(cells, headings));
      } catch (const BadInput& error) {
        throw BadInput("{}:{}: {}{}", path.string(), number, error.what(),
                       rows_.empty() ? "; if the line is a title, begin it with #" : "");
      }
    }
  }

  std::ranges::sort(rows_);
  if (rows_.empty()) throw BadInput("{} has no row of two numbers, k and E(k)", path.string());
  const auto twice = std::ranges::adjacent_find(rows_, {}, &std::pair<double, double>::first);
  if (twice != rows_.end()) {
    throw BadInput("{} has two rows for k = {}", path.string(), twice->first);
  }
}

std::pair<double, double> SpectrumTable::range() const {
  const bool begins_at_zero = rows_.front().first == 0 && rows_.size() > 1;
  return {rows_[begins_at_zero ? 1 : 0].first, rows_.back().first};
}

double SpectrumTable::operator()(double k) const {
  constexpr double slack = 1e-12;
  const auto above =
      std::ranges::lower_bound(rows_, k * (1 - slack), {}, &std::pair<double, double>::first);
  if (above == rows_.end()) return 0;
  const auto [k1, e1] = *above;
  if (k1 <= k * (1 + slack)) return e1;
  if (above == rows_.begin()) return 0;
  const auto [k0, e0] = *std::prev(above);
  if (k0 == 0 || e0 == 0 || e1 == 0) return e0 + (e1 - e0) * (k - k0) / (k1 - k0);
  return e0 * std::pow(e1 / e0, std::log(k / k0) / std::log(k1 / k0));
}

}  // namespace whorl
