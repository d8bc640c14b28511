#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/simulation/launch.hpp"

namespace whorl {

/// Of a mean stage.
struct BenchPhase {
  std::string name;
  double ms;
  double bytes;  ///< the least that it must move, or 0
};

struct BenchResult {
  std::string path;
  double ms_per_stage;
  double bytes_per_point;
  /// From the first path after one step, relative to the norm of the field.
  std::optional<double> difference{};
  std::vector<BenchPhase> phases{};
};

struct BenchReport {
  std::vector<BenchResult> results;  ///< the textbook comes first, if it ran
  bool has_textbook = false;
  std::vector<std::string> notes;

  void print_table(Log& log) const;
  void print_json(Log& log, const Problem& problem, const Launch& launch) const;

 private:
  std::optional<double> speed_up(const BenchResult& result) const;
};

}  // namespace whorl
