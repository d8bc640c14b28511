// This file tells a table's titles and headings from its rows, and finds the columns of x, y and z.
#include "io/table/position_table.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <regex>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/file/text_file.hpp"
#include "io/table/csv.hpp"

namespace whorl {
namespace {

/// Word processors and web pages write a minus sign that is not a hyphen.
std::string with_plain_minus(std::string text) {
  constexpr std::string_view minus_sign = "\u2212";
  for (auto at = text.find(minus_sign); at != std::string::npos; at = text.find(minus_sign, at)) {
    text.replace(at, minus_sign.size(), "-");
  }
  return text;
}

/// A line in cells, without the empty ones at its end.
struct SplitLine {
  char separator;
  std::vector<std::string> cells;

  explicit SplitLine(std::string_view text)
      : separator(csv::separator_of(text)), cells(csv::cells_of(text, separator)) {
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
  }

  std::optional<double> number(std::size_t column) const {
    std::string cell = column < cells.size() ? lower_case(cells[column]) : "";
    std::ranges::replace(cell, 'd', 'e');  // Fortran may write an exponent with a d
    const std::optional<double> found = csv::number_in(cell, separator);
    return found && std::isfinite(*found) ? found : std::nullopt;
  }

  /// A row with a mistake in it must not pass for a title, or it would be dropped silently.
  bool looks_like_a_row() const {
    const auto begins_like_a_number = [this](const std::string& cell) {
      const bool is_spreadsheet_error = cell.starts_with('#') && !csv::is_comment(cell);
      if (is_spreadsheet_error || (!cell.empty() && csv::number_in(cell, separator))) return true;
      const std::size_t first = cell.find_first_not_of("+-.");
      return first != std::string::npos && std::isdigit(static_cast<unsigned char>(cell[first]));
    };
    return begins_like_a_number(cells.front()) ||
           2 * std::ranges::count_if(cells, begins_like_a_number) > std::ssize(cells);
  }
};

struct PositionColumns {
  std::size_t count;
  Vec3<std::optional<std::size_t>> of_axis;
};

/// Returns the column that is headed x, or else the only one with a heading such as "x (m)", "x0"
/// or "position_x". Those of other vectors, such as "u_x" or "x velocity", do not count.
std::optional<std::size_t> column_of(char axis, const std::vector<std::string>& headings) {
  const std::regex as_a_word(fmt::format("(^|[^a-z]){}($|[^a-z])", axis));
  static const std::regex of_another_vector("^[uvwabf][^a-z]+[xyz]|vel|acc|vort|force|momentum");
  std::vector<std::size_t> near;
  for (std::size_t column = 0; column < headings.size(); ++column) {
    const std::string heading = lower_case(headings[column].substr(0, 100));
    if (heading == std::string(1, axis)) return column;
    if (std::regex_search(heading, as_a_word) && !std::regex_search(heading, of_another_vector)) {
      near.push_back(column);
    }
  }
  return near.size() == 1 ? std::optional(near.front()) : std::nullopt;
}

std::vector<std::string> headings_in(const std::string& title) {
  if (std::ranges::count(title, '"') % 2 == 1) return {};
  std::vector<std::string> headings = SplitLine(title).cells;
  std::erase_if(headings, [](const std::string& cell) {
    return cell.starts_with('(') || cell.starts_with('[');  // a unit after a space
  });
  return headings;
}

/// Throws BadInput if the line above a row, such as "id,x,z", says that its cells are not x, y and
/// z in that order.
void check_order_of_columns(const std::string& title, const SplitLine& row) {
  const std::vector<std::string> headings = headings_in(title);
  const bool names_only_x_and_y =
      headings.size() == 2 && column_of('x', headings) && column_of('y', headings);
  bool is_in_order = !names_only_x_and_y;
  for (std::size_t axis = 0; axis < 3 && headings.size() == row.cells.size(); ++axis) {
    is_in_order = is_in_order && column_of("xyz"[axis], headings).value_or(axis) == axis;
  }
  if (is_in_order) return;
  throw BadInput(R"(the headings "{:.60}" do not say which of the row's {} are x, y and z)", title,
                 counted(std::ssize(row.cells), "cell"));
}

/// Returns the columns that a line names, if it names x and y and has a heading for each cell of
/// the first row.
std::optional<PositionColumns> columns_named_by(const std::string& title, const SplitLine& row) {
  const std::vector<std::string> headings = headings_in(title);
  const PositionColumns columns{
      headings.size(),
      {column_of('x', headings), column_of('y', headings), column_of('z', headings)}};
  const auto& [x, y, z] = columns.of_axis.items;
  const bool is_prose = csv::separator_of(title) == ' ' && headings.size() != row.cells.size();
  if (!x || !y || x == y || is_prose) return std::nullopt;
  if (std::ranges::count(headings, headings[*x]) > 1) {
    throw BadInput(R"(several columns are headed "{:.40}"; give each particle a row)",
                   headings[*x]);
  }
  return columns;
}

class PositionTable {
 public:
  explicit PositionTable(bool is_plane) : is_plane_(is_plane) {}

  /// Returns the point in a line, unless that is blank, a comment or a title.
  std::optional<Vec3<double>> read(const std::string& line) {
    const std::string_view text = trimmed(line);
    if (text.starts_with("```")) return std::nullopt;  // the table was copied from Markdown
    if (csv::is_comment(text) || text.starts_with('%')) return title(text.substr(1));
    const SplitLine row(std::string_view(line).substr(0, line.find(" #")));
    if (row.cells.empty()) return std::nullopt;
    if (!columns_ && !row.looks_like_a_row() && !follows_headings(row)) return title(text);
    is_past_titles_ = is_past_titles_ || row.number(1) || follows_headings(row);
    if (!columns_) columns_ = columns_for(row);
    return point_in(row, *columns_);
  }

  /// Returns whether the last line was clearly a row, even if a faulty one.
  bool is_past_titles() const { return is_past_titles_; }

 private:
  std::nullopt_t title(std::string_view text) {
    constexpr std::size_t most_titles = 8;
    if (columns_) return std::nullopt;
    titles_.emplace(titles_.begin(), text);
    titles_.resize(std::min(titles_.size(), most_titles));
    return std::nullopt;
  }

  std::optional<PositionColumns> named_columns(const SplitLine& row) const {
    for (const std::string& title : titles_) {
      if (const auto columns = columns_named_by(title, row)) return columns;
    }
    return std::nullopt;
  }

  /// A row may begin with a label, or have a mistake there.
  bool follows_headings(const SplitLine& row) const {
    const std::optional<PositionColumns> columns = named_columns(row);
    return columns && std::ranges::any_of(columns->of_axis, [&](const auto& column) {
             return column && row.number(*column);
           });
  }

  PositionColumns columns_for(const SplitLine& row) const {
    if (const auto named = named_columns(row)) {
      if (named->of_axis[2] || is_plane_) return *named;
      throw BadInput("the headings name x and y, but no z");
    }
    if (!titles_.empty()) check_order_of_columns(titles_.front(), row);
    if (titles_.empty() && row.cells == std::vector<std::string>{"0", "1", "2"}) {
      throw BadInput(
          "0, 1 and 2 may be the headings that pandas gives to columns without names; write "
          "x,y,z in their place, or above them if they are a position");
    }
    if (row.cells.size() == 3) return {3, {0, 1, 2}};
    if (row.cells.size() == 2 && is_plane_) return {2, {0, 1, std::nullopt}};
    throw BadInput(
        "the row has {}, and a position has 3. Further columns need headings that name x, y and "
        "z, and a decimal comma needs semicolons between the columns",
        counted(std::ssize(row.cells), "cell"));
  }

  Vec3<double> point_in(const SplitLine& row, const PositionColumns& columns) {
    // Between spaces, a missing cell leaves no gap to say which one it is.
    const bool may_have_shifted = row.separator == ' ' && columns.count > 3;
    if (row.cells.size() > columns.count ||
        (may_have_shifted && row.cells.size() < columns.count)) {
      throw BadInput("the row has {} cells rather than {}", row.cells.size(), columns.count);
    }
    Vec3<double> point{};
    for (int axis = 0; axis < 3; ++axis) {
      const std::optional<std::size_t> column = columns.of_axis[axis];
      if (!column) continue;
      const std::optional<double> number = row.number(*column);
      if (!number) {
        throw BadInput(R"({} must be a number, not "{:.40}")", "xyz"[axis],
                       *column < row.cells.size() ? row.cells[*column] : "");
      }
      point[axis] = *number;
    }
    return point;
  }

  bool is_plane_;
  bool is_past_titles_ = false;
  std::vector<std::string> titles_;  ///< the nearest to the first row comes first
  std::optional<PositionColumns> columns_;
};

}  // namespace

void read_position_table(const Path& path, bool is_plane,
                         const std::function<bool(const Vec3<double>&)>& take) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  csv::LineReader reader(path);
  PositionTable table(is_plane);
  bool is_text = true;
  try {
    while (reader.next()) {
      std::string_view text = reader.line().text;
      if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
      is_text = text.find('\0') == std::string_view::npos;
      if (!is_text) throw BadInput("this is not UTF-8 text");
      const std::optional<Vec3<double>> point =
          table.read(with_plain_minus(with_plain_spaces(text)));
      if (point && !take(*point)) return;
    }
  } catch (const BadInput& error) {
    throw BadInput(
        "{}:{}: {}{}", path.string(), reader.line().number, error.what(),
        table.is_past_titles() || !is_text ? "" : "; if the line is a title, begin it with #");
  }
}

}  // namespace whorl
