// This file lists the snapshots of the run that a field is nudged towards, and checks that they can
// serve. It works on one rank alone.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/fields/field_force.hpp"

namespace whorl {

/// Returns the term's keys for one file of its run.
FileField in_snapshot(const NudgingTerm& term, const Path& snapshot);

/// Returns the grids of the real fields that the term may read, as far as they can be read now.
std::vector<Vec3<int>> grids_of_reference(const NudgingTerm& term, const Grid& grid,
                                          const std::vector<std::string>& components);

class ReferenceRun {
 public:
  /// Reads the header of every snapshot that the force's run has at this moment. Throws BadInput if
  /// the run is in `own_directory`.
  ReferenceRun(const FieldForce& force, const Grid& grid, const Path& own_directory);

  struct Snapshot {
    Path path;
    std::optional<double> time;  ///< unknown if the file cannot be read
    std::string fault;           ///< why it cannot serve, or ""
  };

  /// Returns the snapshots, in order, from the last at or before `from` to the first at or after
  /// `to`. Throws BadInput if there are no such two, or if one between them cannot serve.
  std::vector<Snapshot> covering(double from, double to) const;

  /// Returns the two snapshots that a step from `time` lies between. Throws likewise, and also if
  /// the later one has been replaced or removed.
  std::vector<Snapshot> ahead_of(double time) const;

 private:
  /// Whether snapshot `i` is later than `time` by more than round-off, or earlier if `sign` is -1.
  bool is_beyond(std::size_t i, double time, int sign) const;
  std::size_t last_by(double time) const;
  std::vector<Snapshot> checked(std::size_t first, std::size_t last) const;
  BadInput lacks(double time) const;

  std::string key_;
  Path directory_;
  std::vector<Snapshot> snapshots_;  ///< by step
  std::vector<std::size_t> timed_;   ///< those of them whose time is known, which ascends
};

/// How far a time may be from that of a snapshot, and still count as that time. `interval` is the
/// time to the next snapshot.
double snapshot_slack(double time, double interval);

}  // namespace whorl
