#include "app/simulation/finished_run.hpp"

namespace whorl {
namespace {

/// Whether the last launch was told to write no checkpoints. Its outputs are then not what a kill
/// has left, and may be the result that the user wanted.
bool last_launch_kept_no_checkpoint(const RunDirectory& directory) {
  try {
    const Deck deck = load_deck(Communicator::self(), directory.deck(), {});
    const Entry* keep = deck.find("output.checkpoints.keep");
    return keep != nullptr && to_text(keep->value) == "0";
  } catch (const Error&) {
    return false;  // the deck is only a record
  }
}

}  // namespace

/// The log is the last file that a run creates, so a run without one has outputs left to write.
bool has_nothing_to_do(const Job& job, const Clock& clock, const LockedDirectory& lock,
                       const RestartSource& restart_source) {
  return clock.is_finished() && restart_source.damaged.empty() && restart_source.later.empty() &&
         job.ranks.any(job.ranks.is_root() && std::filesystem::exists(lock.directory().log()));
}

void leave_finished(Job& job, const Settings& settings, const LockedDirectory& lock,
                    const RestartSource& restart_source, const LaterOutputs& later,
                    const Clock& clock) {
  const RunDirectory& directory = lock.directory();
  lock.write([&] {
    const bool is_stale = later.any() && !last_launch_kept_no_checkpoint(directory);
    if (is_stale) job.log.line("whorl {}: the run has outputs past its last checkpoint", version);
    describe_restart_source(job.log, restart_source);
    if (is_stale) {
      if (!is_same_file(directory.deck(), settings.deck_path)) {
        directory.write_deck(restart_source.checkpoint.header().deck);
      }
      job.log.keep_in(directory.log());
      later.remove(job.log);
    }
    job.log.line(
        "the run has reached {0}, so nothing is done or changed{1}; a later {0} extends it, and "
        "{0}= removes that limit",
        clock.limit_reached(), is_stale ? " beyond that" : "");
    job.log.sync();
  });
}

}  // namespace whorl
