#include "io/run/later_outputs.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/snapshot/xdmf.hpp"
#include "io/table/table.hpp"
#include "io/table/table_reader.hpp"

namespace whorl {

void LaterOutputs::find_after(Index step) {
  step_ = step;
  for (const Path& path : directory_.all_tables()) {
    try {
      if (has_rows_after(path, step)) tables_.push_back(path);
    } catch (const BadInput& error) {
      throw with_remedy_for_table(error);
    }
  }
  for (const std::string& sequence : directory_.snapshot_sequences()) {
    snapshots_[sequence] = directory_.snapshots_after(sequence, step);
  }
  partial_files_ = directory_.partial_files();
}

bool LaterOutputs::any() const {
  return !tables_.empty() || !partial_files_.empty() ||
         std::ranges::any_of(snapshots_, [](const auto& found) { return !found.second.empty(); });
}

void LaterOutputs::remove(Log& log) const {
  for (const Path& path : partial_files_) remove_file(path);
  for (const Path& path : tables_) {
    remove_rows_after(path, step_, log);
    log.line("removed    the rows of {} after step {}", path.string(), step_);
  }
  for (const auto& [sequence, later] : snapshots_) {
    // The index comes first, so that after a kill it lists no file that has gone.
    std::vector<Path> kept = directory_.files_of(sequence);
    if (!later.empty()) kept.erase(std::ranges::find(kept, later.front()), kept.end());
    const Path index = directory_.index_of(sequence);
    kept.empty() ? remove_file(index) : xdmf::write(index, kept);
    for (const Path& path : later) remove_file(path);
    if (!directory_.has_snapshots(sequence)) remove_file(index);
    if (later.empty()) continue;
    log.line("removed    {} in {} after step {}", counted(std::ssize(later), "file"),
             (directory_.path() / sequence).string(), step_);
  }
}

}  // namespace whorl
