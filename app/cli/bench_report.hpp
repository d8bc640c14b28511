// This file prints the results of `whorl bench`, as tables or as JSON.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/simulation/launch.hpp"

namespace whorl {

/// One phase of a stage, averaged over the stages of a step.
struct BenchPhase {
  std::string name;
  double ms;
  double bytes;  ///< the least memory traffic that the phase needs, or 0 if not counted
};

struct BenchResult {
  std::string path;
  double ms_per_stage;
  double bytes_per_point;
  /// The difference after one step from the field of the last path before it that has none,
  /// relative to the norm of the field.
  std::optional<double> difference{};
  std::vector<BenchPhase> phases{};
};

struct BenchReport {
  std::vector<BenchResult> results;     ///< the textbook comes first, if it ran
  std::optional<Vec3<int>> textbook_n;  ///< its grid, which has the same kmax as the problem's
  std::vector<std::string> notes;

  void print_table(Log& log) const;
  void print_json(Log& log, const Problem& problem, const Launch& launch) const;

 private:
  std::optional<double> speed_up(const BenchResult& result) const;
};

}  // namespace whorl
