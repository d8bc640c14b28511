#include "app/fields/reference_run.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "app/fields/file_field.hpp"
#include "core/text.hpp"
#include "io/run/run_directory.hpp"
#include "io/snapshot/snapshot.hpp"

namespace whorl {
namespace {

Path run_named_by(const Path& path) {
  const Path named = (path / "").parent_path();
  const bool is_inside =
      named.filename() == "snapshots" && !std::filesystem::exists(named / "snapshots");
  return is_inside ? named.parent_path() : named;
}

/// Says why the field cannot be taken from a snapshot, or returns "" if it can.
std::string fault_of(const SnapshotHeader& header, const FieldForce& force, const Grid& grid) {
  if (!is_same_box(header.length, grid.length)) {
    return fmt::format("its box is {}, and grid.length is {}", fmt::join(header.length, " x "),
                       fmt::join(grid.length, " x "));
  }
  if (header.strain.value_or(0) != 0) return "it is of a sheared box that leans over";
  if (header.shape() != header.n) return "it holds only a plane";
  const auto& datasets = std::get<NudgingTerm>(*force.term).reference.datasets;
  const std::string& name = datasets ? datasets->front() : force.description.components.front();
  if (std::ranges::count(header.components, name) > 0) return {};
  return fmt::format("it has no field {}, but only {}", name, listed(header.components, "and"));
}

ReferenceRun::Snapshot inspect_snapshot(const Path& path, const FieldForce& force,
                                        const Grid& grid) {
  try {
    const std::optional<SnapshotHeader> header = read_snapshot_header(path);
    if (!header) return {path, std::nullopt, "it is not a snapshot"};
    return {path, header->time, fault_of(*header, force, grid)};
  } catch (const Failure& failure) {
    return {path, std::nullopt, failure.what()};
  }
}

bool has_kept_its_time(const ReferenceRun::Snapshot& snapshot) {
  try {
    const std::optional<SnapshotHeader> header = read_snapshot_header(snapshot.path);
    return header && header->time == snapshot.time;
  } catch (const Failure&) {
    return false;
  }
}

/// Returns the names of the files that a run's XDMF index lists. Only the index can tell that a
/// snapshot has gone.
std::set<std::string> names_in_index(const Path& index) {
  constexpr std::string_view start = "snapshots/step-";
  std::set<std::string> names;
  if (!std::filesystem::is_regular_file(index)) return names;
  const std::string text = read_start(index, std::filesystem::file_size(index));
  for (auto at = text.find(start); at != std::string::npos; at = text.find(start, at + 1)) {
    const std::size_t name = text.find('/', at) + 1;
    names.insert(text.substr(name, text.find_first_of(":<\n", name) - name));
  }
  return names;
}

}  // namespace

FileField in_snapshot(const NudgingTerm& term, const Path& snapshot) {
  FileField file = term.reference;
  file.paths = {snapshot};
  return file;
}

std::vector<Vec3<int>> grids_of_reference(const NudgingTerm& term, const Grid& grid,
                                          const std::vector<std::string>& components) {
  std::vector<FileField> files;
  if (term.names_a_run()) {
    const RunDirectory run(run_named_by(term.reference.paths.front()), {});
    for (const Path& path : run.files_of("snapshots")) files.push_back(in_snapshot(term, path));
  } else {
    files.push_back(term.reference);
  }
  std::vector<Vec3<int>> grids;
  for (const FileField& file : files) {
    try {
      const std::optional<Vec3<int>> n = grid_of(file, grid, components);
      if (n && std::ranges::count(grids, *n) == 0) grids.push_back(*n);
    } catch (const Failure&) {  // NOLINT(*-empty-catch): a file that is needed has been checked
    }
  }
  return grids;
}

double snapshot_slack(double time, double interval) {
  return 2e-9 * interval + 4 * std::numeric_limits<double>::epsilon() * std::abs(time);
}

ReferenceRun::ReferenceRun(const FieldForce& force, const Grid& grid, const Path& own_directory)
    : key_(force.key()),
      directory_(run_named_by(std::get<NudgingTerm>(*force.term).reference.paths.front())) {
  if (is_same_file(directory_, own_directory)) {
    throw BadInput(
        "{}: a run cannot be nudged towards its own directory, {}; choose another output.directory",
        key_, directory_.string());
  }
  const RunDirectory run(directory_, {});
  const Path index = run.index_of("snapshots");
  // A longer name has a greater step. The index is read first, as a running job adds to it last.
  std::map<std::pair<std::size_t, std::string>, Snapshot> by_step;
  for (const std::string& name : names_in_index(index)) {
    by_step[{name.size(), name}] = {
        directory_ / "snapshots" / name, std::nullopt,
        fmt::format("it is missing; to interpolate across the gap, remove {}, which lists it",
                    index.string())};
  }
  for (const Path& path : run.files_of("snapshots")) {
    const std::string name = path.filename();
    by_step[{name.size(), name}] = inspect_snapshot(path, force, grid);
  }
  for (const auto& [order, snapshot] : by_step) {
    if (snapshot.time) {
      if (!timed_.empty() && !(snapshot.time > snapshots_[timed_.back()].time)) {
        throw BadInput("{}: the times of the snapshots must ascend, and that of {} does not", key_,
                       snapshot.path.string());
      }
      timed_.push_back(snapshots_.size());
    }
    snapshots_.push_back(snapshot);
  }
  if (timed_.size() >= 2) return;
  if (!snapshots_.empty()) checked(0, snapshots_.size() - 1);
  throw BadInput(
      "{}: {} holds {}, and a reference run needs at least two; write them with "
      "output.snapshots.every, or name a file for a steady reference",
      key_, directory_.string(), counted(std::ssize(timed_), "snapshot"));
}

bool ReferenceRun::is_beyond(std::size_t i, double time, int sign) const {
  const auto time_of = [&](std::size_t j) { return snapshots_[timed_[j]].time.value(); };
  const double interval = std::abs(time_of(i) - time_of(i > 0 ? i - 1 : 1));
  return sign * (time_of(i) - time) > snapshot_slack(time_of(i), interval);
}

/// Returns the place in `timed_` of the last snapshot at or before `time`.
std::size_t ReferenceRun::last_by(double time) const {
  if (is_beyond(0, time, 1)) throw lacks(time);
  std::size_t last = 0;
  while (last + 1 < timed_.size() && !is_beyond(last + 1, time, 1)) ++last;
  return last;
}

std::vector<ReferenceRun::Snapshot> ReferenceRun::covering(double from, double to) const {
  const std::size_t first = last_by(from);
  std::size_t last = first;
  while (last < timed_.size() && is_beyond(last, to, -1)) ++last;
  if (last == timed_.size()) throw lacks(to);
  return checked(timed_[first], timed_[last]);
}

std::vector<ReferenceRun::Snapshot> ReferenceRun::ahead_of(double time) const {
  const std::size_t first = last_by(time);
  if (first + 1 == timed_.size()) throw lacks(time);
  std::vector<Snapshot> pair = checked(timed_[first], timed_[first + 1]);
  if (!has_kept_its_time(pair.back())) {
    throw BadInput("{}: {} has changed since it was listed", key_, pair.back().path.string());
  }
  return pair;
}

std::vector<ReferenceRun::Snapshot> ReferenceRun::checked(std::size_t first,
                                                          std::size_t last) const {
  std::vector<Snapshot> needed;
  for (std::size_t i = first; i <= last; ++i) {
    const Snapshot& snapshot = needed.emplace_back(snapshots_[i]);
    if (snapshot.fault.empty()) continue;
    throw BadInput("{}: {} cannot serve as the reference: {}", key_, snapshot.path.string(),
                   snapshot.fault);
  }
  return needed;
}

/// A file that cannot be read may be the very one that is lacking, and is then the better message.
BadInput ReferenceRun::lacks(double time) const {
  const bool is_early = is_beyond(0, time, 1);
  if (is_early && timed_.front() > 0) checked(timed_.front() - 1, timed_.front());
  if (!is_early) checked(timed_.back(), snapshots_.size() - 1);
  const char* verb = is_beyond(timed_.size() - 1, time, -1) ? "goes to" : "goes on from";
  return BadInput(
      "{}: the snapshots of {} cover only t = {:.9g} to {:.9g}, and this run {} t = {:.9g}; {}",
      key_, directory_.string(), snapshots_[timed_.front()].time.value(),
      snapshots_[timed_.back()].time.value(), is_early ? "is at" : verb, time,
      is_early ? "begin later with time.start"
               : "lower time.end, or let the reference run get further first");
}

}  // namespace whorl
