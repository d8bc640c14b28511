#include "io/table.hpp"

#include <fcntl.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <sstream>

#include "core/error.hpp"
#include "core/format.hpp"

namespace whorl {
namespace {

namespace fs = std::filesystem;

/// Calls `visit(line)` on each line that has its end, until it returns false.
template <class Visit>
void for_each_line(const Path& path, const Visit& visit) {
  if (!fs::exists(path)) return;
  std::ifstream file(path, std::ios::binary);
  std::string line;
  while (std::getline(file, line) && !file.eof() && visit(line)) {
  }
  if (!file.is_open() || file.bad()) throw Failure("cannot read {}", path.string());
}

std::vector<std::string> columns_of(const Path& path) {
  std::vector<std::string> columns;
  for_each_line(path, [&](const std::string& heading) {
    std::istringstream names(heading.substr(0, heading.find('\r')));
    for (std::string name; std::getline(names, name, ',');) columns.push_back(name);
    return false;
  });
  return columns;
}

/// Rewrites the file under a heading that has `added` more columns, which its rows leave empty.
void widen(const Path& path, const std::vector<std::string>& columns, std::size_t added) {
  std::string text;
  for_each_line(path, [&](const std::string& line) {
    text += text.empty() ? "\n" : line.substr(0, line.find('\r')) + std::string(added, ',') + "\n";
    return true;
  });
  replace_file(path, fmt::format("{}{}", fmt::join(columns, ","), text));
}

/// The file's heading, once it has the `wanted` columns too.
std::vector<std::string> adopt(const Path& path, const std::vector<std::string>& wanted) {
  std::vector<std::string> columns = columns_of(path);
  const std::size_t present = columns.size();
  for (const std::string& name : wanted) {
    if (std::ranges::count(columns, name) == 0) columns.push_back(name);
  }
  if (columns.size() > present) widen(path, columns, columns.size() - present);
  return columns;
}

}  // namespace

std::string Table::text_of(Index step, const Columns& rows) const {
  std::vector<const std::vector<double>*> columns;
  for (const std::string& name : std::span(heading_).subspan(1)) {
    columns.push_back(rows.has(name) ? &rows.column(name) : nullptr);
  }
  std::string text;
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    text += std::to_string(step);
    for (const std::vector<double>* column : columns) {
      const bool is_defined = column != nullptr && std::isfinite((*column)[row]);
      text += is_defined ? fmt::format(",{}", (*column)[row]) : ",";
    }
    text += '\n';
  }
  return text;
}

void Table::add(Index step, const Columns& rows) {
  if (file_) return file_->write(text_of(step, rows));
  if (has_rows()) {
    heading_ = adopt(path_, rows.names);
    file_ = File::for_appending(path_);
    return add(step, rows);
  }
  // The first rows may come after their step's checkpoint, so no restart would cut a part of them.
  heading_ = rows.names;
  heading_.insert(heading_.begin(), "step");
  replace_file(path_, fmt::format("{}\n{}", fmt::join(heading_, ","), text_of(step, rows)));
  file_ = File::for_appending(path_);
}

void Table::sync() {
  if (file_) file_->sync();
}

bool Table::has_rows() const {
  int lines = 0;
  for_each_line(path_, [&](const std::string& /*line*/) { return ++lines < 2; });
  return lines == 2;
}

void Table::cut_back(Index step) const {
  std::uintmax_t read = 0;
  std::uintmax_t kept = 0;
  for_each_line(path_, [&](const std::string& line) {
    Index number = 0;
    const auto [rest, error] = std::from_chars(line.data(), line.data() + line.size(), number);
    const bool is_row = error == std::errc() && *rest == ',';
    if (is_row && number > step) return false;
    const bool is_heading = read == 0;
    read += line.size() + 1;
    if (is_heading || is_row) kept = read;
    return true;
  });
  if (fs::exists(path_)) File(path_, O_WRONLY).truncate(kept);
}

}  // namespace whorl
