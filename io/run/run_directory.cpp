#include "io/run/run_directory.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>
#include <set>

#include "core/error.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/snapshot/particle_file.hpp"
#include "io/snapshot/xdmf.hpp"
#include "io/table/table_reader.hpp"

namespace whorl {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view deck_heading = "# The full deck of this run, as whorl understood it.\n";
constexpr std::string_view table_heading = "step,time,";
const std::string damaged_suffix = ".damaged";

/// Returns the entries of a folder, which need not exist.
std::vector<Path> entries_of(const Path& folder) {
  if (std::error_code absent; !fs::is_directory(folder, absent)) return {};
  return {fs::directory_iterator(folder), {}};
}

std::vector<std::string> with_checkpoints(std::vector<std::string> sequences) {
  sequences.emplace_back("checkpoints");
  return sequences;
}

/// Sorts the files of a sequence by step.
auto order_of(const Path& path) { return std::pair(path.native().size(), path); }

/// The name alone does not tell, because other programs name their files in the same way.
bool is_snapshot(const Path& path) {
  try {
    return read_snapshot_header(path) || read_particle_contents(path);
  } catch (const Failure&) {
    return false;
  }
}

std::vector<Path> snapshots_among(std::vector<Path> paths) {
  std::erase_if(paths, std::not_fn(is_snapshot));
  return paths;
}

void check_not_among(const std::vector<Path>& to_remove, const Path& input) {
  for (const Path& path : to_remove) {
    if (!is_same_file(path, input)) continue;
    throw BadInput(
        "the run would replace its own input, {}; move that, or choose another output.directory",
        input.string());
  }
}

bool is_present(const Path& path) {
  std::error_code unreachable;
  return fs::exists(fs::symlink_status(path, unreachable));
}

void check_could_be_folder(const Path& path) {
  if (!is_present(path) || fs::is_directory(path)) return;
  throw BadInput("{} is not a directory; choose another output.directory", path.string());
}

BadInput foreign_file(const Path& path) {
  return BadInput(
      "the run would replace {}, which whorl did not write, or not as it now begins; move that, or "
      "choose another output.directory",
      path.string());
}

bool has_header_of_a_table(const Path& path) {
  try {
    return !TableReader(path).columns().empty();
  } catch (const BadInput&) {
    return false;
  }
}

void check_header_of_table(const Path& path) {
  try {
    const TableReader reader(path);
  } catch (const BadInput& error) {
    throw with_remedy_for_table(error);
  }
}

/// Whether the file is called step-000001200.h5, and then `suffix`.
bool is_named_for_a_step(const Path& path, const std::string& suffix) {
  constexpr std::string_view prefix = "step-";
  const std::string name = path.filename();
  const std::size_t end = name.find_first_not_of("0123456789", prefix.size());
  return name.starts_with(prefix) && end != std::string::npos && end >= prefix.size() + 9 &&
         name.substr(end) == ".h5" + suffix;
}

}  // namespace

Path RunDirectory::around(const Path& file) {
  const Path folder = fs::canonical(fs::absolute(file).parent_path());
  const Path as_typed = file.parent_path();
  const bool is_in_run = is_named_for_a_step(file, "");
  // The path as typed comes first, because checkpoints/ may be a link to another disk.
  if (is_in_run && as_typed.filename() == "checkpoints") {
    return as_typed.has_parent_path() ? as_typed.parent_path() : ".";
  }
  return is_in_run && folder.filename() == "checkpoints" ? folder.parent_path() : folder;
}

std::vector<std::string> RunDirectory::snapshot_sequences() const {
  std::set<std::string> names{"slices", "snapshots"};
  for (const Path& path : entries_of(path_ / "particles")) {
    const bool is_index = path.extension() == ".xdmf" && TextFile{path, xdmf::beginning}.is_ours();
    const std::string name = is_index ? path.stem() : path.filename();
    if ((is_index || fs::is_directory(path)) && can_name_a_table(name)) {
      names.insert("particles/" + name);
    }
  }
  return {names.begin(), names.end()};
}

Path RunDirectory::file_of(const std::string& sequence, Index step) const {
  return path_ / sequence / fmt::format("step-{:09}.h5", step);
}

std::vector<Path> RunDirectory::files_of(const std::string& sequence,
                                         const std::string& suffix) const {
  std::vector<Path> paths;
  for (const Path& path : entries_of(path_ / sequence)) {
    if (is_named_for_a_step(path, suffix)) paths.push_back(path);
  }
  std::ranges::sort(paths, {}, order_of);
  return paths;
}

std::vector<Path> RunDirectory::snapshots_after(const std::string& sequence, Index step) const {
  std::vector<Path> paths = files_of(sequence);
  std::erase_if(paths, [last = order_of(file_of(sequence, step))](const Path& path) {
    return order_of(path) <= last;
  });
  return snapshots_among(paths);
}

bool RunDirectory::has_snapshots(const std::string& sequence) const {
  return std::ranges::any_of(files_of(sequence), is_snapshot);
}

bool RunDirectory::can_name_a_table(const std::string& name) {
  const auto may_follow = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-';
  };
  return !name.empty() && name.size() <= 64 &&
         std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
         std::ranges::all_of(name, may_follow);
}

std::vector<Path> RunDirectory::tables_of_deck(const std::string& suffix) const {
  std::vector<Path> paths;
  for (const char* folder : {"diagnostics", "particles"}) {
    for (const Path& path : entries_of(path_ / folder)) {
      const std::string file = path.filename();
      const std::string name = file.substr(0, file.find('.'));
      if (can_name_a_table(name) && file.substr(name.size()) == ".csv" + suffix &&
          TextFile{path, table_heading, true}.is_ours()) {
        paths.push_back(path);
      }
    }
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<Path> RunDirectory::all_tables() const {
  std::vector<Path> paths = tables_of_deck();
  for (const TableFile& file : tables_) paths.push_back(table(file.name));
  return paths;
}

std::vector<RunDirectory::TextFile> RunDirectory::text_files() const {
  std::vector<TextFile> all{{log(), "whorl %"}, {deck(), deck_heading}};
  const bool is_a_run = all.back().is_ours() || !checkpoints().empty();
  for (const TableFile& file : tables_) {
    all.push_back({table(file.name), file.first_columns, is_a_run});
  }
  if (is_a_run) {
    for (const Path& path : tables_of_deck()) all.push_back({path, table_heading, true});
  }
  for (const std::string& sequence : snapshot_sequences()) {
    all.push_back({index_of(sequence), xdmf::beginning});
  }
  return all;
}

/// A kill can cut a file short anywhere, so a part of the expected beginning is enough.
bool RunDirectory::TextFile::is_ours() const {
  if (!is_present(path) || !fs::is_regular_file(path)) return false;
  if (may_be_resaved && has_header_of_a_table(path)) return true;
  const std::string start = read_start(path, beginning.size());
  return std::ranges::equal(start, beginning.substr(0, start.size()), [](char found, char wanted) {
    return wanted == '%' ? '0' <= found && found <= '9' : found == wanted;
  });
}

std::vector<Path> RunDirectory::own_files() const {
  std::vector<Path> paths = files_of("checkpoints", damaged_suffix);
  for (const TextFile& file : text_files()) {
    // An empty log.txt may be the file to which the shell has just redirected this run's output.
    if (file.is_ours() && !fs::is_empty(file.path)) paths.push_back(file.path);
  }
  std::ranges::copy(checkpoints(), std::back_inserter(paths));
  return paths;
}

bool RunDirectory::holds_run() const {
  return !own_files().empty() ||
         std::ranges::any_of(snapshot_sequences(),
                             [&](const std::string& name) { return has_snapshots(name); });
}

void RunDirectory::check_writable() const {
  check_could_be_folder(path_);
  for (const std::string& sequence : with_checkpoints(snapshot_sequences())) {
    check_could_be_folder(path_ / sequence);
  }
  for (const TextFile& file : text_files()) file.check_writable();
}

void RunDirectory::check_writable(const std::string& name) const {
  const Path path = table(name);
  check_could_be_folder(path.parent_path());
  if (name.starts_with("particles/")) {
    check_could_be_folder(path_ / name);
    TextFile{index_of(name), xdmf::beginning}.check_writable();
  }
  if (!is_present(path) || std::ranges::count(text_files(), path, &TextFile::path) > 0) return;
  if (holds_run() && fs::is_regular_file(path)) check_header_of_table(path);
  throw foreign_file(path);
}

void RunDirectory::TextFile::check_writable() const {
  if (!is_present(path) || is_ours()) return;
  if (may_be_resaved && fs::is_regular_file(path)) check_header_of_table(path);
  throw foreign_file(path);
}

void RunDirectory::check_spared(const Path& input) const {
  check_not_among(own_files(), input);
  for (const std::string& sequence : snapshot_sequences()) {
    check_not_among(files_of(sequence), input);
  }
}

void RunDirectory::check_spared(const Path& input, Index step) const {
  for (const std::string& sequence : snapshot_sequences()) {
    check_not_among(snapshots_after(sequence, step), input);
  }
}

void RunDirectory::clear() const {
  for (const std::string& sequence : snapshot_sequences()) {
    for (const Path& path : snapshots_among(files_of(sequence))) remove_file(path);
  }
  for (const Path& path : own_files()) remove_file(path);
  for (const Path& path : partial_files()) remove_file(path);
}

std::vector<Path> RunDirectory::partial_files() const {
  std::vector<Path> paths;
  for (const std::string& sequence : with_checkpoints(snapshot_sequences())) {
    std::ranges::copy(files_of(sequence, temporary_for("")), std::back_inserter(paths));
  }
  for (const TextFile& file : text_files()) {
    const TextFile partial{temporary_for(file.path), file.beginning, file.may_be_resaved};
    if (partial.is_ours()) paths.push_back(partial.path);
  }
  for (const Path& path : tables_of_deck(temporary_for(""))) {
    if (std::ranges::count(paths, path) == 0) paths.push_back(path);
  }
  return paths;
}

void RunDirectory::prune(int keep, const std::vector<Path>& inputs) const {
  std::vector<Path> paths = checkpoints();
  std::ranges::reverse(paths);
  for (const Path& path : paths) {
    bool is_spared =
        std::ranges::any_of(inputs, [&](const Path& input) { return is_same_file(path, input); });
    try {
      is_spared = Checkpoint(path).header().permanent || is_spared;
    } catch (const Failure&) {
      continue;
    }
    if (keep-- <= 0 && !is_spared) remove_file(path);
  }
}

Path RunDirectory::set_aside(const Path& damaged) {
  Path renamed = damaged.string() + damaged_suffix;
  move_into_place(damaged, renamed);
  return renamed;
}

void RunDirectory::write_deck(const std::string& text) const {
  replace_file(deck(), fmt::format("{}\n{}", deck_heading, text));
}

}  // namespace whorl
