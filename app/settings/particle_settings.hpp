// This file declares the deck's [particles.NAME] tables.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "io/deck/schedule.hpp"
#include "io/field_file/position_file.hpp"
#include "solver/problem/problem.hpp"

namespace whorl {

class DiagnosticFormulas;

/// Positions that are uniformly distributed over the box.
struct RandomPositions {
  int seed = 1;
  std::optional<double> pair_separation{};
};

/// A formula that the files of a set have a dataset for, or two if it is complex.
struct ParticleSample {
  std::string name;
  int rank = 0;
  bool is_complex = false;
  /// In the problem's DiagnosticPlan. The particles' own acceleration has none.
  std::optional<int> number{};
};

/// One set's keys, apart from those in its ParticleLaw.
struct ParticleSettings {
  static constexpr std::size_t most_sets = 64;

  std::string name;
  std::variant<RandomPositions, std::vector<Vec3<double>>, PositionFile> positions{};
  std::optional<double> release{};
  /// Says where and when the set starts. A set goes on from a checkpoint only with the same text.
  std::string origin{};
  Schedule trajectories{}, statistics{};
  std::vector<ParticleSample> samples{};
};

/// Fills `problem.particles`, and returns the other keys of each set in the same order. A set whose
/// positions are in a file has a count of 0 for now.
std::vector<ParticleSettings> read_particles(Reading& reading, Problem& problem,
                                             DiagnosticFormulas& formulas);

}  // namespace whorl
