// This file settles which stored files an analysis reads, with which settings, and where it writes.
// Every refusal of a deck or a directory comes here, before any file changes.
#pragma once

#include <memory>

#include "app/analysis/analysis.hpp"
#include "app/analysis/analysis_source.hpp"
#include "app/settings/settings.hpp"
#include "app/simulation/locked_directory.hpp"

namespace whorl {

/// A file to analyse, with the settings for it. Files whose settings agree share them.
struct PlannedFile {
  std::optional<StoredFile> file;  ///< empty for another program's, which settings->initial names
  std::shared_ptr<const Settings> settings;

  Moment moment() const;
};

struct AnalysisPlan {
  AnalysisSource source;
  /// In the order of the source's files. Of those at one step, the first that loads is used.
  std::vector<PlannedFile> files{};
  std::vector<PassedOver> passed_over{};
  std::unique_ptr<LockedDirectory> lock{};
};

/// Collective.
AnalysisPlan plan_analysis(Job& job, const AnalysisOptions& options);

/// The first line of the deck in an analysis's directory. It tells that from a run's.
inline constexpr std::string_view mark_of_analysis = "# These outputs are those of an analysis.\n";

}  // namespace whorl
