// This file declares how a simulation is to be started, besides what its deck says.
#pragma once

#include <optional>
#include <string>

#include "core/stopwatch.hpp"
#include "io/file/log.hpp"

namespace whorl {

struct SimulationOptions {
  /// These three are the flags of `whorl run`. A restart takes only `overwrite`.
  bool overwrite = false;
  bool resume = false;
  std::optional<std::string> from{};

  /// If false, no directory is made or locked and no file is written, whatever [output] says.
  bool write_files = true;
  /// If true, nothing is printed. The log still goes to log.txt.
  bool quiet = false;
  Log::Listener listener{};
  /// If false, the deck may lack both time.end and time.steps.
  bool needs_end = true;

  /// run.wall_limit and cadences in wall time count from the start of this stopwatch.
  Stopwatch since_launch{};
  /// Whether the program called open_early_gpu() before it started MPI.
  bool opened_gpu_early = false;
};

}  // namespace whorl
