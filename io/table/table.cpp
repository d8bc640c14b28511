// This file appends rows to a CSV table, and repairs the table after a crash or a user's edit.
// "Plain" means the form in which whorl itself writes a table.
#include "io/table/table.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "io/table/table_reader.hpp"

namespace whorl {
namespace {

namespace fs = std::filesystem;

constexpr Index no_step = -1;

/// A summary of a table whose rows are to be kept up to some step.
struct TableContents {
  std::vector<std::string> columns{};
  Index last_step = no_step;  ///< the step of the last row that is kept
  bool is_plain = true;       ///< whether the kept rows are in plain form
  std::uintmax_t bytes = 0;   ///< the file's length up to the end of the kept rows
  bool has_later_rows = false;
  bool was_cut_short = false;
};

/// Scans a table whose rows are kept up to the step `last_kept`. A partial row is an error unless
/// it comes after the step `intact_to`.
TableContents contents_of(const Path& path, Index last_kept, Index intact_to) {
  if (!fs::exists(path)) return {};
  TableReader reader(path);
  TableContents contents{reader.columns(), no_step, reader.is_plain(), reader.bytes_read()};
  while (reader.next(intact_to)) {
    if (reader.step() > last_kept) {
      contents.has_later_rows = true;
    } else {
      contents.last_step = reader.step();
      contents.is_plain = reader.is_plain();
      contents.bytes = reader.bytes_read();
    }
  }
  contents.was_cut_short = reader.was_cut_short();
  // Text after the last row, such as a comment, belongs to the part that is kept.
  if (!contents.has_later_rows) contents.is_plain = reader.is_plain();
  return contents;
}

/// Returns the first unused name among series.csv.bak, series.csv.bak2, ...
Path backup_for(const Path& path) {
  Path backup = path.string() + ".bak";
  for (int number = 2; fs::exists(fs::symlink_status(backup)); ++number) {
    backup = fmt::format("{}.bak{}", path.string(), number);
  }
  return backup;
}

/// Restores whorl's name for a column that differs only in case or spaces, as in "Kinetic Energy".
std::vector<std::string> respelt(std::vector<std::string> columns,
                                 const std::vector<std::string>& names) {
  const auto folded = [](std::string name) {
    std::ranges::replace(name, ' ', '_');
    return lower_case(name);
  };
  for (const std::string& name : names) {
    if (std::ranges::count(columns, name) > 0) continue;
    const auto found = std::ranges::find(columns, folded(name), folded);
    if (found != columns.end() && std::ranges::count(names, *found) == 0) *found = name;
  }
  return columns;
}

/// Rewrites the kept rows in plain form. `heading` may add columns, which those rows leave empty.
void rewrite(const Path& path, const TableContents& contents,
             const std::vector<std::string>& heading, Log& log) {
  constexpr std::size_t piece = std::size_t{1} << 20U;
  const std::string ending = std::string(heading.size() - contents.columns.size(), ',') + '\n';
  File file(temporary_for(path), O_WRONLY | O_CREAT | O_TRUNC);
  std::string text = plain_header(heading);
  for (TableReader reader(path); reader.next(no_step) && reader.step() <= contents.last_step;) {
    text += reader.plain_row() + ending;
    if (text.size() > piece) file.write(std::exchange(text, {}));
  }
  file.write(text);
  file.sync();
  if (!contents.is_plain) {
    const Path backup = backup_for(path);
    fs::copy_file(path, backup);
    log.line(
        "note: another program has saved {}, so it was rewritten as plain CSV; the file as it was "
        "saved is {}",
        path.string(), backup.string());
  }
  move_into_place(temporary_for(path), path);
}

/// Makes the file hold just the kept rows, in plain form and under `heading`.
void tidy(const Path& path, const TableContents& contents, const std::vector<std::string>& heading,
          Log& log) {
  if (!contents.is_plain || heading != contents.columns) {
    rewrite(path, contents, heading, log);
  } else if (contents.has_later_rows || contents.was_cut_short) {
    File(path, O_WRONLY).truncate(contents.bytes);
  }
}

}  // namespace

bool has_rows_after(const Path& table, Index step) {
  const TableContents contents = contents_of(table, step, step);
  return contents.has_later_rows || contents.was_cut_short;
}

bool has_rows_before(const Path& table, Index step) {
  if (!std::filesystem::is_regular_file(table)) return false;
  TableReader rows(table);
  return rows.next(step - 1) && rows.step() < step;
}

void remove_rows_after(const Path& table, Index step, Log& log) {
  const TableContents contents = contents_of(table, step, step);
  tidy(table, contents, contents.columns, log);
}

void Table::add(Index step, const Columns& rows) {
  remember(step, rows);
  if (!file_ || file_->was_changed()) return open(step);
  file_->append(text_of(recent_.back()));
}

void Table::sync() {
  if (file_ && file_->was_changed()) open(recent_.back().step + 1);
  if (file_) file_->sync();
}

bool Table::has_rows() const { return fs::exists(path_) && TableReader(path_).next(no_step); }

void Table::remember(Index step, const Columns& rows) {
  constexpr std::size_t most_values = 500'000;
  while (recent_values_ > most_values) {
    forgotten_step_ = recent_.front().step;
    recent_values_ -= recent_.front().values.size();
    recent_.pop_front();
  }
  if (names_.empty()) names_ = rows.names;
  Block& block = recent_.emplace_back(Block{step, {}});
  block.values.reserve(rows.rows() * names_.size());
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    for (const std::vector<double>& column : rows.values) block.values.push_back(column[row]);
  }
  recent_values_ += block.values.size();
}

void Table::open(Index new_step) {
  if (file_) {
    file_.reset();
    wait_until_saved(path_);
    log_.line("note: {} was {} during the run, and the later rows go to a file of that name",
              path_.string(), fs::exists(path_) ? "changed" : "deleted or moved");
  }
  Index last_step = no_step;
  heading_.clear();
  try {
    last_step = adopt(new_step);
  } catch (const BadInput& error) {
    const Path backup = backup_for(path_);
    move_into_place(path_, backup);
    log_.line(
        "warning: {} cannot be continued, so it is now {} and a new table begins. The cause: {}",
        path_.string(), backup.string(), error.what());
  }

  const bool is_new = heading_.empty();
  if (is_new) {
    heading_ = names_;
    heading_.insert(heading_.begin(), "step");
  }
  std::string text;
  for (const Block& block : recent_) {
    if (block.step > last_step) text += text_of(block);
  }
  if (is_new && text.empty()) return;
  // The first rows are written atomically. They may be written after their step's checkpoint, and a
  // restart from there would then not remove a partial row.
  if (is_new) replace_file(path_, plain_header(heading_) + std::exchange(text, {}));
  file_ = GrowingFile(path_);
  file_->append(text);
}

Index Table::adopt(Index new_step) {
  TableContents contents = contents_of(path_, new_step - 1, no_step);
  if (contents.has_later_rows) throw BadInput("it has rows that the run has not reached yet");
  if (contents.last_step == no_step) {  // the table is new, or the user has emptied it
    tidy(path_, contents, contents.columns, log_);
    return new_step - 1;
  }

  // A copy that was taken in the middle of a write may have only some of the rows of its last step.
  if (contents.was_cut_short && contents.last_step >= recent_.front().step) {
    contents = contents_of(path_, contents.last_step - 1, no_step);
  }
  if (contents.last_step < forgotten_step_) {
    log_.line("warning: {} lacks the rows after step {} up to step {}", path_.string(),
              contents.last_step, *forgotten_step_);
  }

  std::vector<std::string> heading = respelt(contents.columns, names_);
  std::vector<std::string> added;
  for (const std::string& name : names_) {
    if (std::ranges::count(heading, name) == 0) added.push_back(name);
  }
  if (!added.empty()) {
    log_.line("note: {} gains {}, which its earlier rows leave empty", path_.string(),
              added.size() <= 3 ? listed(added, "and") : counted(std::ssize(added), "column"));
  }
  heading.insert(heading.end(), added.begin(), added.end());
  tidy(path_, contents, heading, log_);
  heading_ = std::move(heading);
  return contents.last_step;
}

std::string Table::text_of(const Block& block) const {
  std::vector<std::size_t> places;
  for (const std::string& name : std::span(heading_).subspan(1)) {
    places.push_back(std::ranges::find(names_, name) - names_.begin());
  }
  std::string text;
  for (std::size_t row = 0; row < block.values.size(); row += names_.size()) {
    text += std::to_string(block.step);
    for (const std::size_t place : places) {
      const bool is_defined = place < names_.size() && std::isfinite(block.values[row + place]);
      text += is_defined ? fmt::format(",{}", block.values[row + place]) : ",";
    }
    text += '\n';
  }
  return text;
}

}  // namespace whorl
