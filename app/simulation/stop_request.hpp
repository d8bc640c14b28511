// This file declares how a run is asked to stop before its end, and how it reports that it has.
#pragma once

#include <functional>
#include <string>

namespace whorl {

/// Why a run should stop early, from the least to the most severe. Ranks agree on the most severe
/// request. A caller asks for `pause` or `stop`, and the run itself notices the other two.
enum class StopRequest { none, wall_limit, pause, stop_file, stop };

/// The caller's means to stop a run.
struct StopSource {
  /// Is called on every rank after every step, and must not throw. One rank's request stops all.
  std::function<StopRequest()> poll = [] { return StopRequest::none; };
  std::string name = "the caller";  ///< the log then says "paused by the caller"
};

enum class Outcome {
  finished,
  arrived,  ///< at the time that the caller gave, before the deck's end
  paused,   ///< by the wall limit or StopRequest::pause, with a checkpoint to go on from
  stopped,  ///< by the STOP file or StopRequest::stop, or with no checkpoint
};

}  // namespace whorl
