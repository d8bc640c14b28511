// This file is the command `whorl analyse`. It tells the optional deck from the overrides.
#include "app/analysis/analysis.hpp"
#include "app/cli/commands.hpp"

namespace whorl {

Exit analyse(Job& job, AnalysisOptions options) {
  std::vector<std::string>& arguments = options.overrides;
  const auto is_deck = [&](const std::string& argument) {
    std::error_code unknown;
    return argument.find('=') == std::string::npos ||
           job.ranks.any(job.ranks.is_root() && std::filesystem::exists(argument, unknown));
  };
  if (!arguments.empty() && is_deck(arguments.front())) {
    options.deck = arguments.front();
    arguments.erase(arguments.begin());
  }
  analyse_stored_fields(job, options);
  return Exit::done;
}

}  // namespace whorl
