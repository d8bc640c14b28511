#include "app/cli/bench_report.hpp"

#include <cmath>

#include "core/format.hpp"
#include "solver/backend/instruction_set.hpp"

namespace whorl {
namespace {

std::string json(const std::string& text) { return to_text({text}); }

std::string json(std::optional<double> number) {
  return number && std::isfinite(*number) ? fmt::format("{:.6g}", *number) : "null";
}

void print_phases(Log& log, const BenchResult& result) {
  constexpr std::string_view columns = "{:<30} {:>9} {:>12} {:>9}";
  log.line("");
  log.line(columns, result.path, "ms", "GB at least", "GB/s");
  for (const BenchPhase& phase : result.phases) {
    const bool is_counted = phase.bytes > 0;
    log.line(columns, "  " + phase.name, fmt::format("{:.3f}", phase.ms),
             is_counted ? fmt::format("{:.3f}", phase.bytes / 1e9) : "-",
             is_counted ? fmt::format("{:.4g}", phase.bytes / 1e6 / phase.ms) : "-");
  }
}

std::string json(const std::vector<BenchPhase>& phases) {
  std::vector<std::string> items;
  for (const BenchPhase& phase : phases) {
    items.push_back(fmt::format(R"({{"phase": {}, "ms": {}, "bytes": {}}})", json(phase.name),
                                json(phase.ms), json(phase.bytes)));
  }
  return fmt::format("[{}]", fmt::join(items, ", "));
}

}  // namespace

std::optional<double> BenchReport::speed_up(const BenchResult& result) const {
  if (!textbook_n) return std::nullopt;
  return results.front().ms_per_stage / result.ms_per_stage;
}

void BenchReport::print_table(Log& log) const {
  constexpr std::string_view columns = "{:<10} {:>12} {:>9} {:>12} {:>11}";
  for (const BenchResult& result : results) {
    if (!result.phases.empty()) print_phases(log, result);
  }
  log.line("");
  log.line(columns, "path", "ms per stage", "speed-up", "bytes/point", "difference");
  for (const BenchResult& result : results) {
    const std::optional<double> gain = speed_up(result);
    log.line(columns, result.path, fmt::format("{:.3f}", result.ms_per_stage),
             gain ? fmt::format("{:.2f}", *gain) : "-",
             fmt::format("{:.1f}", result.bytes_per_point),
             result.difference ? fmt::format("{:.1e}", *result.difference) : "-");
  }
  for (const std::string& note : notes) log.line("note: {}", note);
}

void BenchReport::print_json(Log& log, const Problem& problem, const Launch& launch) const {
  std::vector<std::string> paths;
  for (const BenchResult& result : results) {
    paths.push_back(fmt::format(
        R"({{"path": {}, "ms_per_stage": {}, "speed_up": {}, "bytes_per_point": {}, "difference": {}, "phases": {}}})",
        json(result.path), json(result.ms_per_stage), json(speed_up(result)),
        json(result.bytes_per_point), json(result.difference), json(result.phases)));
  }
  std::vector<std::string> quoted_notes;
  for (const std::string& note : notes) quoted_notes.push_back(json(note));

  log.line("{{");
  log.line(R"(  "version": "{}",)", version);
  log.line(R"(  "device": {},)", json(launch.device.description));
  log.line(R"(  "instruction_set": {},)",
           launch.device.is_gpu() ? "null" : json(name_of(instruction_set())));
  log.line(R"(  "equations": {},)", json(describe_equations(problem).name));
  log.line(R"(  "n": [{}],)", fmt::join(problem.grid.n, ", "));
  log.line(R"(  "dealias": "{}",)", name_of(problem.grid.truncation));
  log.line(R"(  "kmax": {},)", json(problem.grid.k_max()));
  log.line(R"(  "textbook_n": {},)",
           textbook_n ? fmt::format("[{}]", fmt::join(*textbook_n, ", ")) : "null");
  log.line(R"(  "precision": "{}",)", name_of(problem.precision));
  log.line(R"(  "stages": {},)", stage_count(problem.scheme));
  log.line(R"(  "ranks": [{}, {}],)", launch.ranks.p, launch.ranks.q);
  log.line(R"(  "threads": {},)", launch.threads.count);
  log.line("  \"paths\": [\n    {}\n  ],", fmt::join(paths, ",\n    "));
  log.line(R"(  "notes": [{}])", fmt::join(quoted_notes, ", "));
  log.line("}}");
}

}  // namespace whorl
