// This file writes the outputs that follow a schedule: tables, snapshots and slices.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/simulation/integrator.hpp"
#include "app/simulation/locked_directory.hpp"

namespace whorl {

/// Writes one output.
class Recorder {
 public:
  Recorder(std::string name, Schedule schedule)
      : name_(std::move(name)), schedule_(std::move(schedule)) {}
  virtual ~Recorder() = default;

  const std::string& name() const { return name_; }
  const Schedule& schedule() const { return schedule_; }

  /// A set of particles has nothing to record until its release, which is then like a launch.
  virtual bool is_waiting() const { return false; }
  virtual bool has_just_begun() const { return false; }

  /// Records the present step. Collective.
  virtual void write() = 0;

  /// Only the root calls these two.
  virtual bool is_empty() const = 0;
  virtual void sync() {}

 private:
  std::string name_;
  Schedule schedule_;
};

/// Makes a recorder for every output, including those that are off.
std::vector<std::unique_ptr<Recorder>> make_recorders(Job& job, const Settings& settings,
                                                      const LockedDirectory& lock,
                                                      Integrator& integrator);

}  // namespace whorl
