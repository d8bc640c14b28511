#pragma once

#include <string_view>

#include "core/communicator.hpp"
#include "core/stopwatch.hpp"
#include "io/file/log.hpp"

namespace whorl {

inline constexpr std::string_view version = WHORL_VERSION;

/// What every command is given: the ranks that were launched, when, and their voice.
struct Job {
  Communicator ranks;
  Stopwatch since_launch;
  Log log{ranks.is_root()};
};

}  // namespace whorl
