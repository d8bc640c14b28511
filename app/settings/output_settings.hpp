// This file declares the deck's [output] table.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/settings/particle_settings.hpp"
#include "app/settings/tables.hpp"
#include "io/deck/schedule.hpp"
#include "io/snapshot/snapshot.hpp"
#include "solver/problem/problem.hpp"

namespace whorl {

/// A [diagnostics.NAME] that is on.
struct DiagnosticSettings {
  std::string name;
  Schedule schedule;
  int number;  ///< in the problem's DiagnosticPlan
};

/// A name from [define] that a snapshot or a slice holds.
struct SampledDefinition {
  int number;  ///< in the problem's DiagnosticPlan
  std::vector<std::string> components;
};

/// The keys of [output.snapshots] or of [output.slices].
struct SequenceSettings {
  std::string name;
  Schedule schedule{};
  std::optional<std::vector<std::string>> fields{};
  Precision precision = Precision::float32;
  std::optional<Vec3<int>> n{};
  std::optional<int> axis{};  ///< normal to a slice's plane
  double at = 0;
  std::vector<SampledDefinition> definitions{};  ///< those among `fields`

  /// Lists the other fields.
  std::vector<VisibleField> chosen_fields(const EquationDescription& equations) const;
  /// Returns the header that every file has, without the step, the time, the deck and the version.
  SnapshotHeader header(const Problem& problem) const;
};

struct OutputSettings {
  static constexpr int keep_all = -1;

  Path directory;
  std::vector<TableSettings> tables;
  std::vector<DiagnosticSettings> diagnostics;
  std::vector<ParticleSettings> particles;  ///< in the order of the problem's
  SequenceSettings snapshots{"snapshots"};
  SequenceSettings slices{.name = "slices", .axis = 2};
  Schedule checkpoints;
  int keep = 2;  ///< how many checkpoints

  /// Lists the schedule of every output, checkpoints included, whether it is on or off.
  std::vector<Schedule> schedules() const;
  /// Lists the tables that the deck names itself, such as "diagnostics/NAME".
  std::vector<std::string> own_tables() const;
  bool needs_real_space() const;
  bool needs_pressure() const;
};

/// `definitions` are the names in [define].
void read_output(const Section& section, const Problem& problem,
                 const std::vector<std::string>& definitions, OutputSettings& output);

}  // namespace whorl
