#include "app/analysis/analysis_source.hpp"

#include <algorithm>

#include "app/settings/tables.hpp"
#include "core/text.hpp"
#include "io/field_file/file_format.hpp"

namespace whorl {
namespace {

namespace fs = std::filesystem;

/// Returns the root's answer to a question about the file system. Collective.
std::string ask_root(const Communicator& ranks, const std::function<std::string()>& question) {
  std::string answer;
  ranks.on_root([&] { answer = question(); });
  return ranks.first_text(answer);
}

/// Returns the run's directory if `folder` is its checkpoints/ or snapshots/, and else `folder`.
Path run_of_folder(Path folder) {
  if (!folder.has_filename()) folder = folder.parent_path();
  if (folder.empty()) folder = ".";
  // The path as typed comes first, because checkpoints/ may be a link to another disk.
  const Path named = folder.filename() == "." ? fs::canonical(folder) : folder;
  const Path name = named.filename();
  if (name != "checkpoints" && name != "snapshots" && name != "slices") return folder;
  const Path parent = named.has_parent_path() ? named.parent_path() : ".";
  return run_directory(parent).holds_run() ? parent : folder;
}

StoredFile read_header_of(const Path& path) {
  if (is_checkpoint(path)) {
    const CheckpointHeader header = Checkpoint(path).header();
    return {path, header.step, header.time, header.deck, header.components};
  }
  const std::optional<SnapshotHeader> header = read_snapshot_header(path);
  if (!header) throw Failure("{} is neither a checkpoint nor a snapshot", path.string());
  StoredFile file{path, header->step, header->time, header->deck, header->components, header};
  file.snapshot->deck.clear();
  return file;
}

void add_files_of_run(const Communicator& ranks, AnalysisSource& source) {
  for (const char* sequence : {"checkpoints", "snapshots"}) {
    const std::string names = ask_root(ranks, [&] {
      std::string lines;
      for (const Path& path : run_directory(source.home).files_of(sequence)) {
        lines += path.filename().string() + "\n";
      }
      return lines;
    });
    for (const std::string& name : lines_of(names)) {
      const Path path = source.home / sequence / name;
      try {
        StoredFile file{};
        ranks.together([&] { file = read_header_of(path); });
        source.files.push_back(file);
      } catch (const Error& error) {
        source.unreadable.push_back({path, error.what()});
      }
    }
  }
  std::ranges::stable_sort(source.files, {}, &StoredFile::step);
  if (!source.files.empty()) return;
  std::string reasons;
  for (const PassedOver& file : source.unreadable) reasons += "\n" + file.reason;
  throw BadInput("cannot analyse {}: it holds no checkpoint and no snapshot that can be read{}",
                 source.name, reasons);
}

/// Returns "run", "whorl" for a file of whorl's own, or "other".
std::string kind_of_source(const std::string& name) {
  if (is_list_of_files(name)) return "other";
  const Path path = name;
  if (!fs::exists(path)) {
    throw BadInput("cannot analyse {}: there is no such file or directory", name);
  }
  if (path.extension() == ".toml") {
    throw BadInput("cannot analyse {}: name a run or a file of fields first, and a deck after it",
                   name);
  }
  if (fs::is_directory(path)) return "run";
  // This throws for a file that is cut short, which would otherwise pass for another program's.
  if (read_start(path, 4) == "\x89HDF" && is_checkpoint(path)) return "whorl";
  return is_written_by_whorl(path) ? "whorl" : "other";
}

}  // namespace

bool is_list_of_files(const std::string& name) {
  std::error_code unknown;
  return name.starts_with('[') && !fs::exists(name, unknown);
}

AnalysisSource find_source(const Communicator& ranks, const std::string& name) {
  const std::string kind = ask_root(ranks, [&] { return kind_of_source(name); });
  AnalysisSource source{name, "", kind == "run"};
  source.home = ask_root(ranks, [&] {
    if (is_list_of_files(name)) return std::string(".");
    return run_of_folder(source.is_run ? Path(name) : Path(name).parent_path()).string();
  });
  if (source.is_run) add_files_of_run(ranks, source);
  if (kind == "whorl") ranks.together([&] { source.files.push_back(read_header_of(name)); });
  return source;
}

}  // namespace whorl
