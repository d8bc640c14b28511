// This file writes the tables of [diagnostics]. Unlike the other outputs, those that are due at one
// step are measured together, so that they share their transforms.
#pragma once

#include <deque>

#include "app/simulation/integrator.hpp"
#include "app/simulation/locked_directory.hpp"
#include "io/table/table.hpp"

namespace whorl {

class DiagnosticTables {
 public:
  /// Collective. Throws BadInput if a table would replace a file that whorl did not write.
  DiagnosticTables(Job& job, const Settings& settings, const LockedDirectory& lock,
                   Integrator& integrator);

  /// A table is known by its place in `OutputSettings::diagnostics`. Collective.
  void write(const std::vector<int>& places);

  /// Only the root calls these two.
  bool is_empty(int place) const { return !tables_[place].has_rows(); }
  void sync();

 private:
  void warn_if_undefined(int place, const Measured& measured);

  Job& job_;
  const Settings& settings_;
  const LockedDirectory& lock_;
  Integrator& integrator_;
  std::deque<Table> tables_;
  std::set<int> have_warned_;
};

}  // namespace whorl
