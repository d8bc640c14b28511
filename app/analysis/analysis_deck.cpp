#include "app/analysis/analysis_deck.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "core/text.hpp"

namespace whorl {
namespace {

/// These keys matter only while steps are taken, or at the start of a run.
constexpr std::array keys_of_stepping{
    "perturb",     "time.end",   "time.steps",         "time.dt",        "time.cfl", "time.max_dt",
    "time.min_dt", "time.align", "output.checkpoints", "run.wall_limit", "particles"};

/// Stored fields have their own values and time. Only another program's file takes these keys.
constexpr std::array keys_of_start{"initial", "time.start"};

std::vector<std::string> keys_without_effect(const AnalysisSource& source) {
  std::vector<std::string> keys(keys_of_stepping.begin(), keys_of_stepping.end());
  if (!source.files.empty()) keys.insert(keys.end(), keys_of_start.begin(), keys_of_start.end());
  return keys;
}

/// Returns the table of the output that `key` belongs to, such as "output.spectra", or else "".
std::string output_of(const std::string& key) {
  if (!key.starts_with("output.") && !key.starts_with("diagnostics.")) return {};
  if (key == "output.directory") return {};
  return key.substr(0, key.find('.', key.find('.') + 1));
}

/// Returns the outputs that have a table or a key among `entries`.
std::set<std::string> outputs_in(const Entries& entries) {
  std::set<std::string> outputs;
  for (const auto& [key, entry] : entries) outputs.insert(output_of(key));
  outputs.erase("");
  return outputs;
}

/// Returns whether the overrides ask for some output, and do not just turn outputs off.
bool asks_for_an_output(const Deck& command_line) {
  return std::ranges::any_of(command_line.entries(), [&](const auto& entry) {
    return !output_of(entry.first).empty() && !command_line.has_keys_in(entry.first) &&
           read_word(entry.second.value) != "never";
  });
}

/// An arrangement that was stored for another number of ranks is no reason to refuse.
bool suits_ranks(const Value& arrangement, const Communicator& ranks) {
  if (arrangement.as<Value::List>() == nullptr) return true;
  const Array<int, 2> counts = Codec<Array<int, 2>>::read(arrangement);
  return Index{counts[0]} * counts[1] == ranks.size();
}

/// The deck of the run itself names the run's directory, which is not meant for its analysis.
bool names_the_run(const Communicator& ranks, const Value& directory, const AnalysisSource& source,
                   const Deck& newest) {
  const auto* path = directory.as<std::string>();
  const Entry* stored = newest.find("output.directory");
  if (path == nullptr || stored == nullptr) return false;
  return to_text(stored->value) == to_text(directory) ||
         ranks.any(ranks.is_root() && is_same_file(*path, source.home));
}

}  // namespace

void inherit(Entries& entries, const std::string& key, const Value& value) {
  entries.try_emplace(key, Entry{value, Entry::inherited});
  for (auto dot = key.find('.'); dot != std::string::npos; dot = key.find('.', dot + 1)) {
    entries.try_emplace(key.substr(0, dot), Entry{{}, Entry::inherited});
  }
}

bool erase_table(Entries& entries, const std::string& key) {
  return std::erase_if(entries, [&](const auto& entry) { return is_within(entry.first, key); }) > 0;
}

std::string key_of_override(const std::string& assignment) {
  return std::string(trimmed(std::string_view(assignment).substr(0, assignment.find('='))));
}

AnalysisDeck::AnalysisDeck(const Communicator& ranks, const AnalysisSource& source,
                           const std::optional<std::string>& path,
                           std::vector<std::string> overrides)
    : name_(path.value_or("command line")), overrides_(std::move(overrides)) {
  if (path) own_ = load_deck(ranks, *path, {}).entries();
  const Deck command_line("", "", overrides_);
  for (const std::string& key : keys_without_effect(source)) {
    if (command_line.find(key) != nullptr) {
      throw BadInput(
          "command line: {} has no effect, because an analysis reads stored fields and takes no "
          "step; the keys times, start and stop of an output choose among the stored times",
          key);
    }
    if (erase_table(own_, key)) ignored_.push_back(key);
  }

  const Deck newest(source.files.empty() ? "" : source.files.back().deck, source.name);
  if (const auto directory = own_.find("output.directory");
      directory != own_.end() && names_the_run(ranks, directory->second.value, source, newest)) {
    own_.erase(directory);
    ignored_.emplace_back("output.directory");
  }
  inherit(defaults_, "output.directory", {(source.home / "analysis").lexically_normal().string()});
  inherit(defaults_, "output.checkpoints.keep", {Index{0}});
  inherit_outputs(newest, command_line);
  for (const auto& [key, entry] : newest.entries()) {
    if (key == "run.wall_limit" || (key == "run.ranks" && !suits_ranks(entry.value, ranks))) {
      continue;
    }
    // The outputs may use names that the decks of earlier files lack.
    if (is_within_any(key, {"run", "define", "parameters"})) {
      inherit(defaults_, key, entry.value);
    }
  }
}

/// If the user asks for no output, the run's own are all kept, with any times that they list.
/// Otherwise only the keys of those that the overrides name, and the user's deck does not, are
/// kept. The run's cadences are dropped, since they were meant for its steps.
void AnalysisDeck::inherit_outputs(const Deck& newest, const Deck& command_line) {
  const std::set<std::string> named = outputs_in(command_line.entries());
  const std::set<std::string> own = outputs_in(own_);
  const bool keeps_all = own.empty() && !asks_for_an_output(command_line);
  for (const auto& [key, entry] : newest.entries()) {
    const std::string output = output_of(key);
    if (output.empty() || output == key || output == "output.checkpoints") continue;
    if (!keeps_all && (!named.contains(output) || own.contains(output))) continue;
    const std::string name = key.substr(output.size() + 1);
    const bool is_of_schedule =
        name == "every" || name == "times" || name == "start" || name == "stop";
    const bool has_times = newest.find(output + ".times") != nullptr;
    if (!is_of_schedule || (keeps_all && (has_times || read_word(entry.value) == "never"))) {
      inherit(defaults_, key, entry.value);
    } else {
      inherit(defaults_, output, {});  // a table without a schedule turns its output on
    }
  }
}

Entries AnalysisDeck::on_top_of(Entries stored) const {
  // The terms of a force belong together, so the user's deck replaces them as a whole.
  for (const std::string& field : Deck(own_, name_).tables_in("forcing")) {
    erase_table(stored, "forcing." + field);
  }
  for (const auto& [key, entry] : own_) stored[key] = entry;
  return stored;
}

Settings AnalysisDeck::settings_for(const StoredFile& file) const {
  Entries stored;
  const Deck deck(file.deck, file.path.string());
  for (const auto& [key, entry] : deck.entries()) {
    const bool is_dropped = is_within_any(
        key, {"initial", "perturb", "time", "output", "diagnostics", "particles", "run"});
    // The scheme decides how much memory the solver takes, and the run may have had none to spare.
    if (!is_dropped || key == "run.precision" || key == "time.scheme") {
      inherit(stored, key, entry.value);
    }
  }
  stored.insert(defaults_.begin(), defaults_.end());

  Settings settings = read_analysis_settings(Deck(on_top_of(stored), name_, overrides_));
  if (!ignored_.empty()) {
    settings.notices.push_back(
        fmt::format("an analysis does not use {} of {}", listed(ignored_, "and"), name_));
  }
  return settings;
}

}  // namespace whorl
