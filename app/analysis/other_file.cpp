#include "app/analysis/other_file.hpp"

#include <algorithm>

#include "app/fields/initial_fields.hpp"
#include "io/field_file/file_format.hpp"
#include "io/field_file/real_field.hpp"

namespace whorl {
namespace {

/// Returns whether an override is one of the keys of kind = "file", without a table.
bool is_key_of_file(const std::string& assignment) {
  const std::string key = key_of_override(assignment);
  return key.find('.') == std::string::npos &&
         std::ranges::any_of(all_keys(), [&](const Declaration& declaration) {
           return declaration.key() == "initial.u." + key &&
                  declaration.condition.text == "kind = file";
         });
}

/// Turns the source and the keys that describe it into the tables [initial.F].
class OtherFile {
 public:
  OtherFile(const AnalysisSource& source, const AnalysisDeck& deck)
      : source_(source), name_(deck.name()), entries_(deck.entries_for_other_file()) {
    for (const std::string& assignment : deck.overrides()) {
      (is_key_of_file(assignment) ? file_keys_ : overrides_).push_back(assignment);
    }
  }

  Settings settings(const Communicator& ranks) {
    fields_ = describe_equations(read_draft({"initial"}).problem).fields;
    add_tables();
    ranks.together([&] {
      try {
        adopt_box_and_time();
        adopt_grid();
      } catch (const Failure& failure) {
        throw BadInput("{}", failure.what());
      }
    });
    Settings settings = read_analysis_settings(Deck(entries_, name_, overrides_));
    ranks.on_root([&] { checked_input_files(settings.problem, settings.initial, nullptr); });
    return settings;
  }

 private:
  /// Reads the deck without the tables that depend on the grid, which is not known yet.
  Settings read_draft(std::vector<std::string> left_out) const {
    Entries entries = Deck(entries_, name_, overrides_).entries();
    left_out.insert(left_out.end(), {"forcing", "output", "diagnostics"});
    for (const std::string& table : left_out) erase_table(entries, table);
    inherit(entries, "grid.n", {Index{8}});
    return read_analysis_settings(Deck(entries, name_));
  }

  std::string text_of(const std::string& key) const {
    return entries_.contains(key) ? to_text(entries_.at(key).value) : "";
  }

  /// The source holds the first field. It holds the others too, unless they have other paths.
  void add_tables() {
    const Deck command_line("", "", overrides_);
    const std::string first_path = text_of("initial." + fields_.front().name + ".path");
    const std::string path =
        is_list_of_files(source_.name) ? source_.name : to_text({source_.name});
    std::vector<std::string> added;
    for (const FieldDescription& field : fields_) {
      const std::string table = "initial." + field.name;
      const auto overrides = [&](const char* name) {
        return command_line.find(table + name) != nullptr;
      };
      const bool is_first = &field == &fields_.front();
      if (is_first && (overrides(".kind") || overrides(".path"))) {
        throw BadInput("command line: {} comes from {}, so {} takes no kind and no path",
                       field.name, source_.name, table);
      }
      if (overrides(".kind")) continue;
      const bool is_file = entries_.contains(table + ".kind") &&
                           read_word(entries_.at(table + ".kind").value) == FileField::name;
      if (!is_file) erase_table(entries_, table);
      added.push_back(table + ".kind=file");
      if (overrides(".path") || (is_file && text_of(table + ".path") != first_path)) continue;

      added.push_back(fmt::format("{}.path={}", table, path));
      if (!is_first) sharing_.push_back(field.name);
      for (const std::string& assignment : file_keys_) {
        const std::string key = key_of_override(assignment);
        if (is_first || (key != "dataset" && key != "amplitude")) {
          added.push_back(fmt::format("{}.{}", table, assignment));
        }
      }
    }
    overrides_.insert(overrides_.begin(), added.begin(), added.end());
  }

  FileField first_term(const Settings& draft) const {
    return std::get<FileField>(draft.initial.at(fields_.front().name).front());
  }

  void adopt_box_and_time() {
    const FileField term = first_term(read_draft({}));
    const FileFormat format = format_of(term);
    if (format == FileFormat::checkpoint) throw Failure("name a checkpoint without brackets");
    if (format != FileFormat::hdf5) {
      if (sharing_.empty()) return;
      throw Failure(
          "{0} holds only {1}; give initial.{2}.path=FILE, or initial.{2}.kind=none if {2} is zero",
          source_.name, fields_.front().name, sharing_.front());
    }
    const SnapshotAttributes attributes = Hdf5Contents(term.paths.front()).attributes();
    if (attributes.time) inherit(entries_, "time.start", {*attributes.time});
    if (attributes.length) {
      inherit(entries_, "grid.length", Codec<Vec3<double>>::write(*attributes.length));
    }
  }

  void adopt_grid() {
    if (Deck(entries_, name_, overrides_).find("grid.n") != nullptr) return;
    const Settings draft = read_draft({});
    const RealField stored(first_term(draft), fields_.front().components,
                           {std::nullopt, draft.problem.grid.length});
    inherit(entries_, "grid.n", Codec<Vec3<int>>::write(stored.n()));
  }

  const AnalysisSource& source_;
  std::string name_;
  Entries entries_;
  std::vector<std::string> overrides_, file_keys_;
  std::vector<FieldDescription> fields_;
  std::vector<std::string> sharing_;  ///< the fields, besides the first, that the source must hold
};

}  // namespace

Settings settings_for_other_file(const Communicator& ranks, const AnalysisSource& source,
                                 const AnalysisDeck& deck) {
  return OtherFile(source, deck).settings(ranks);
}

}  // namespace whorl
