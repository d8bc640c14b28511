// This file declares the program's commands and their options. Each command is collective.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/analysis/analysis.hpp"
#include "app/job.hpp"
#include "app/settings/settings.hpp"
#include "app/simulation/options.hpp"
#include "core/error.hpp"

namespace whorl {

struct InitOptions {
  std::optional<std::string> name;
};
Exit init(Job& job, const InitOptions& options);

struct RunOptions {
  DeckSource deck;
  SimulationOptions start;
};
Exit run(Job& job, const RunOptions& options);

struct RestartOptions {
  std::string source;
  std::vector<std::string> overrides;
  SimulationOptions start;
};
Exit restart(Job& job, const RestartOptions& options);

/// The first of the overrides may be the path of a deck.
Exit analyse(Job& job, AnalysisOptions options);

struct CompareOptions {
  std::string a, b;
  std::optional<double> rtol;
  std::optional<std::string> field{};
  std::vector<std::string> keys{};  ///< a.KEY=VALUE, b.KEY=VALUE or KEY=VALUE
};
Exit compare(Job& job, const CompareOptions& options);

struct RegressOptions {
  std::string cases;
  std::vector<std::string> overrides;
  bool update = false;
};
Exit regress(Job& job, RegressOptions options);

struct CheckOptions {
  DeckSource deck;
  int ranks = 0;           ///< 0 for as many as were launched
  int ranks_per_node = 0;  ///< 0 for as launched, or for 4 if `ranks` is given
  std::optional<std::string> from{};
};
Exit check(Job& job, const CheckOptions& options);

struct BenchOptions {
  std::vector<std::string> arguments;  ///< overrides, which may follow the path of a deck
  bool json = false;
};
Exit bench(Job& job, const BenchOptions& options);

struct InfoOptions {
  std::string file;
};
Exit info(Job& job, const InfoOptions& options);

struct KeysOptions {
  bool markdown = false;
  bool schema = false;
};
Exit list_keys(Job& job, const KeysOptions& options);

}  // namespace whorl
