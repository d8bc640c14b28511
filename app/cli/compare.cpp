// This file is the command `whorl compare`: it reads the keys of both files, and prints the errors.
#include <cmath>

#include "app/cli/commands.hpp"
#include "io/deck/keys.hpp"
#include "io/field_file/comparison.hpp"
#include "io/field_file/file_format.hpp"

namespace whorl {
namespace {

std::string shown(double error) {
  return std::isnan(error) ? "not finite" : fmt::format("{:.2e}", error);
}

/// Returns the key `path` of a file that the command line names, which may be a list.
std::string path_key(const std::string& side, const std::string& file) {
  std::error_code unknown;
  const bool is_list = file.starts_with('[') && !std::filesystem::exists(file, unknown);
  return fmt::format("{}.path={}", side, is_list ? file : to_text({file}));
}

Path as_typed(const Path& absolute) {
  const std::string here = (std::filesystem::current_path() / "").string();
  const std::string text = absolute.string();
  return text.starts_with(here) && text != here ? text.substr(here.size()) : text;
}

/// Reads the keys as those of a deck with the tables [a] and [b].
std::pair<FieldSource, FieldSource> read_sources(const CompareOptions& options) {
  std::vector<std::string> keys{path_key("a", options.a), path_key("b", options.b)};
  std::vector<std::string> sided;
  for (const std::string& key : options.keys) {
    if (key.find('=') == std::string::npos) {
      throw BadInput("compare takes two files and then keys, such as b.axes=zyxc, not {}", key);
    }
    if (key.find('.') < key.find('=')) {
      sided.push_back(key);
      continue;
    }
    const bool is_a_whorls = is_written_by_whorl(options.a);
    const bool is_b_whorls = is_written_by_whorl(options.b);
    if (!is_a_whorls || is_b_whorls) keys.push_back("a." + key);
    if (!is_b_whorls || is_a_whorls) keys.push_back("b." + key);
  }
  keys.insert(keys.end(), sided.begin(), sided.end());

  const Deck deck("", "command line", keys);
  Reading reading{deck};
  std::pair<FieldSource, FieldSource> sources;
  const Section a(reading, "a");
  const Section b(reading, "b");
  sources.first.keys(a);
  sources.second.keys(b);
  reading.finish();
  // Messages name the files as briefly as the user did.
  for (FieldSource* source : {&sources.first, &sources.second}) {
    for (Path& path : source->paths) path = as_typed(path);
  }
  return sources;
}

bool report(Log& log, const Comparison& comparison, double tolerance) {
  constexpr std::string_view columns = "{:<{}} {:>11} {:>11}  {}";
  std::size_t width = 12;
  for (const FieldError& error : comparison.errors) width = std::max(width, error.field.size());
  log.line(columns, "field", width, "L2 error", "max error", "where");
  for (const FieldError& error : comparison.errors) {
    log.line(columns, error.field, width, shown(error.l2), shown(error.max),
             error.where.empty() ? "-" : error.where);
  }
  for (const std::string& name : comparison.unmatched_sets) {
    log.line("note: particles.{} is left out, because the files do not hold the same number", name);
  }
  if (!comparison.times_agree()) {
    log.line("the times differ: {} and {}", *comparison.time_a, *comparison.time_b);
  }

  const bool agrees = comparison.agrees(tolerance);
  if (!comparison.damage.empty()) {
    if (agrees) throw BadInput("{}", comparison.damage);
    log.line("warning: a checksum fails ({})", comparison.damage);
  }
  log.line("{}, at a tolerance of {:g}", agrees ? "the same" : "different", tolerance);
  return agrees;
}

}  // namespace

Exit compare(Job& job, const CompareOptions& options) {
  if (options.rtol && !(*options.rtol >= 0)) {
    throw BadInput("--rtol must be at least 0, not {}", *options.rtol);
  }
  std::pair<FieldSource, FieldSource> sources;
  job.ranks.together([&] { sources = read_sources(options); });
  const Comparison comparison =
      compare_sources(sources.first, sources.second, options.field, job.ranks);
  const double tolerance = options.rtol.value_or(comparison.usual_tolerance());
  return report(job.log, comparison, tolerance) ? Exit::done : Exit::failure;
}

}  // namespace whorl
