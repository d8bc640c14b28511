// The outputs that follow a cadence: tables, and sequences of snapshots.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/simulation/locked_directory.hpp"
#include "app/simulation/integrator.hpp"

namespace whorl {

class Recorder {
 public:
  Recorder(std::string name, Cadence cadence) : name_(std::move(name)), cadence_(cadence) {}
  virtual ~Recorder() = default;

  const std::string& name() const { return name_; }
  const Cadence& cadence() const { return cadence_; }

  /// Records the present step. Collective.
  virtual void write() = 0;

  /// The rest are for the root alone.
  virtual bool is_empty() const = 0;
  virtual void sync() {}

 private:
  std::string name_;
  Cadence cadence_;
};

/// One for every output, also for those that the deck does not ask for.
std::vector<std::unique_ptr<Recorder>> make_recorders(Job& job, const Settings& settings,
                                                      const LockedDirectory& lock,
                                                      Integrator& integrator);

}  // namespace whorl
