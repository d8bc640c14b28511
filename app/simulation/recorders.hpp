// This file writes the outputs that follow a cadence: tables, snapshots and slices.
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
  Recorder(std::string name, Cadence cadence) : name_(std::move(name)), cadence_(cadence) {}
  virtual ~Recorder() = default;

  const std::string& name() const { return name_; }
  const Cadence& cadence() const { return cadence_; }

  /// Records the present step. Collective.
  virtual void write() = 0;

  /// Only the root calls these two.
  virtual bool is_empty() const = 0;
  virtual void sync() {}

 private:
  std::string name_;
  Cadence cadence_;
};

/// Makes a recorder for every output, including those that are off.
std::vector<std::unique_ptr<Recorder>> make_recorders(Job& job, const Settings& settings,
                                                      const LockedDirectory& lock,
                                                      Integrator& integrator);

}  // namespace whorl
