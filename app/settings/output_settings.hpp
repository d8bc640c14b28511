// The deck's [output] table.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/deck/keys.hpp"
#include "io/snapshot/snapshot.hpp"
#include "solver/stepping/solver.hpp"

namespace whorl {

/// Of snapshots, or of slices.
struct SequenceSettings {
  std::string name;
  Cadence every{};
  std::optional<std::vector<std::string>> fields{};
  Precision precision = Precision::float32;
  std::optional<Vec3<int>> n{};
  std::optional<int> axis{};  ///< across a slice
  double at = 0;

  std::vector<VisibleField> chosen_fields(const EquationDescription& equations) const;
  /// With all that stays the same from one to the next, but for the deck and the version.
  SnapshotHeader header(const Problem& problem) const;
};

struct OutputSettings {
  static constexpr int keep_all = -1;

  Path directory;
  Cadence series{Cadence::Unit::steps, 10};
  Cadence spectra, statistics, pdfs, structure_functions, profiles, probes;
  int bins = 256;
  std::optional<std::vector<Vec3<double>>> points;
  SequenceSettings snapshots{"snapshots"};
  SequenceSettings slices{.name = "slices", .axis = 2};
  Cadence checkpoints{Cadence::Unit::wall, 30 * 60};
  int keep = 2;

  bool needs_real_space() const;
};

void read_output(const Section& section, const Problem& problem, OutputSettings& output);

}  // namespace whorl
