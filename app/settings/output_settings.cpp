#include "app/settings/output_settings.hpp"

#include <algorithm>
#include <cmath>

#include "app/settings/setting_codecs.hpp"

namespace whorl {
namespace {

struct FieldNames {
  std::vector<std::string> known;

  static std::string type() { return "a list of fields"; }

  std::vector<std::string> read(const Value& value) const {
    const auto* list = value.as<Value::List>();
    std::vector<std::string> names;
    for (const Value& item : list != nullptr ? *list : Value::List{value}) {
      const std::string name = name_of(item);
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
    if (names.empty()) throw Mismatch("it is empty");
    return names;
  }

  static Value write(const std::vector<std::string>& names) {
    Value::List list;
    for (const std::string& name : names) list.push_back({name});
    return {list};
  }

 private:
  /// The name of a scalar or a definition must match in case. The built-in names may be written in
  /// any case.
  std::string name_of(const Value& item) const {
    const auto* text = item.as<std::string>();
    if (text == nullptr) throw Mismatch();
    for (const std::string& spelling : {*text, read_word(item)}) {
      if (std::ranges::count(known, spelling) > 0) return spelling;
    }
    throw Mismatch(fmt::format("this run has no {}, but {}", to_text(item), listed(known, "and")));
  }
};

void read_sequence(const Section& section, const FieldNames& names, SequenceSettings& sequence) {
  const auto key = [&](const char* name) { return sequence.name + "." + name; };
  sequence.schedule = read_schedule(section, sequence.name, "how often to write one");
  section.if_given(sequence.fields, key("fields"),
                   "any evolved field, vorticity, current, pressure, q, dissipation, "
                   "eddy_viscosity or definition; "
                   "the evolved ones and vorticity if not given",
                   names);
  section.optional(sequence.precision, key("precision"), "of the stored numbers", precisions());
  section
      .if_given(sequence.n, key("n"), "a grid to sample on, where that is coarser than the run's",
                PerAxis<int>{})
      .between(1, Grid::longest_axis);
  if (!sequence.axis) return;
  section.optional(*sequence.axis, key("axis"), "the axis across the plane",
                   Choice<int>{{{"x", 0}, {"y", 1}, {"z", 2}}});
  section.optional(sequence.at, key("at"), "the plane is that of the grid points nearest to this");
}

/// Keys of an output that is off earn only a note, so that an override can switch an output off by
/// removing its cadence.
void note_unused_keys(const Section& section, const std::string& output) {
  if (!section.has_keys_in(output)) return;
  if (section.has(output + ".every") || section.has(output + ".times")) return;
  section.note(fmt::format("no {0} are written without {1}.{0}.every", output, section.name()));
}

}  // namespace

std::vector<VisibleField> SequenceSettings::chosen_fields(
    const EquationDescription& equations) const {
  std::vector<VisibleField> chosen = visible_fields(equations);
  std::erase_if(chosen, [&](const VisibleField& field) {
    if (fields) return std::ranges::count(*fields, field.name) == 0;
    return field.name != "vorticity" &&
           std::ranges::count(equations.fields, field.name, &FieldDescription::name) == 0;
  });
  return chosen;
}

SnapshotHeader SequenceSettings::header(const Problem& problem) const {
  SnapshotHeader header{};
  header.is_slice = axis.has_value();
  header.length = problem.grid.length;
  header.precision = precision;
  for (int i = 0; i < 3; ++i) {
    header.n[i] = std::min(n.value_or(problem.grid.n)[i], problem.grid.n[i]);
    header.window[i] = {0, header.n[i]};
  }
  if (axis) {
    const double side = header.length[*axis];
    const int points = header.n[*axis];
    const auto nearest = static_cast<int>(std::lround(std::fmod(at, side) / side * points));
    header.window[*axis] = {(nearest + points) % points, 1};
  }
  for (const VisibleField& field : chosen_fields(describe_equations(problem))) {
    std::ranges::copy(field.components, std::back_inserter(header.components));
  }
  for (const SampledDefinition& definition : definitions) {
    std::ranges::copy(definition.components, std::back_inserter(header.components));
  }
  return header;
}

std::vector<Schedule> OutputSettings::schedules() const {
  std::vector<Schedule> all;
  for (const TableSettings& table : tables) all.push_back(table.schedule);
  for (const DiagnosticSettings& diagnostic : diagnostics) all.push_back(diagnostic.schedule);
  for (const ParticleSettings& set : particles) {
    all.push_back(set.trajectories);
    if (set.statistics.table != set.trajectories.table) all.push_back(set.statistics);
  }
  all.insert(all.end(), {snapshots.schedule, slices.schedule, checkpoints});
  return all;
}

std::vector<std::string> OutputSettings::own_tables() const {
  std::vector<std::string> names;
  for (const DiagnosticSettings& one : diagnostics) names.push_back("diagnostics/" + one.name);
  for (const ParticleSettings& set : particles) names.push_back("particles/" + set.name);
  return names;
}

bool OutputSettings::needs_real_space() const {
  return snapshots.schedule.is_on() || slices.schedule.is_on() || !diagnostics.empty() ||
         !particles.empty() || std::ranges::any_of(tables, [](const TableSettings& table) {
           return table.needs_real_space && table.schedule.is_on();
         });
}

bool OutputSettings::needs_pressure() const {
  return std::ranges::any_of(std::array{&snapshots, &slices}, [](const SequenceSettings* sequence) {
    return sequence->schedule.is_on() && sequence->fields &&
           std::ranges::count(*sequence->fields, "pressure") > 0;
  });
}

void read_output(const Section& section, const Problem& problem,
                 const std::vector<std::string>& definitions, OutputSettings& output) {
  section.optional(output.directory, "directory",
                   "where the run's files go; NAME is the deck's name");
  output.tables = read_tables(section, problem.grid);
  for (const TableSettings& table : output.tables) {
    if (!table.schedule.is_on()) note_unused_keys(section, table.name);
  }
  FieldNames names;
  for (const VisibleField& field : visible_fields(describe_equations(problem))) {
    names.known.push_back(field.name);
  }
  names.known.insert(names.known.end(), definitions.begin(), definitions.end());
  for (SequenceSettings* sequence : {&output.snapshots, &output.slices}) {
    read_sequence(section, names, *sequence);
    if (!sequence->schedule.is_on()) note_unused_keys(section, sequence->name);
  }
  output.checkpoints = read_schedule(section, "checkpoints",
                                     "how often to write one, besides at the start and the end",
                                     {Cadence::Unit::wall, 30 * 60});
  section.optional(output.keep, "checkpoints.keep", "how many of the newest to keep; 0 writes none",
                   KeepCodec{});
  if (output.keep != OutputSettings::keep_all && !output.checkpoints.times.empty() &&
      std::ssize(output.checkpoints.times) >= output.keep) {
    section.note(
        fmt::format("output.checkpoints.keep = {} may not keep every checkpoint of "
                    R"(output.checkpoints.times; "all" does)",
                    output.keep));
  }
}

}  // namespace whorl
