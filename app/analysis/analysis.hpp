// This file writes a run's outputs for fields that are already stored, and takes no step.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/job.hpp"

namespace whorl {

struct AnalysisOptions {
  std::string source;  ///< a run, a checkpoint, a snapshot, or another program's file
  std::optional<std::string> deck{};
  std::vector<std::string> overrides{};
  bool overwrite = false;  ///< whether an earlier analysis may be replaced
};

/// Does what `whorl analyse` does. Collective.
void analyse_stored_fields(Job& job, const AnalysisOptions& options);

}  // namespace whorl
