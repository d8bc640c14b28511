// This file declares what every part of a simulation or a command shares.
#pragma once

#include <string_view>

#include "core/communicator.hpp"
#include "core/stopwatch.hpp"
#include "io/file/log.hpp"

namespace whorl {

inline constexpr std::string_view version = WHORL_VERSION;

/// The ranks that work together, the wall time since they began, and their log.
struct Job {
  Communicator ranks;
  Stopwatch since_launch;
  Log log{ranks.is_root()};
  bool opened_gpu_early = false;  ///< whether open_early_gpu() was called before MPI started
};

}  // namespace whorl
