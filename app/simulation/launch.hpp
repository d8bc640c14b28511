// This file chooses the device and the arrangement of ranks, before any field is allocated.
#pragma once

#include <memory>
#include <string>

#include "app/job.hpp"
#include "app/settings/settings.hpp"
#include "solver/stepping/solver.hpp"

namespace whorl {

/// The arrangement that the deck asks for, or else the best. Throws BadInput if there is none.
RankGrid arrange_ranks(const Settings& settings, int ranks, int per_node);

/// Returns the greatest number of ranks on any one node. Collective.
int ranks_per_node(const Communicator& ranks);

/// For example, "4, as 2 x 2 pencils; the busiest has 3% more work than the mean"
std::string describe_ranks(const Grid& grid, RankGrid ranks);

/// Why the problem does not fit in `available` bytes per rank, and what would. Empty if it fits.
std::string memory_shortage(const Problem& problem, RankGrid ranks, bool on_gpu, double available);

struct Launch {
  Device device;
  host::Threads threads;  ///< an Engine must be made and used within a ThreadScope of their count
  RankGrid ranks;
  Layout layout;
  double available;  ///< bytes, on the rank that has the least
  Transport transport;
  std::string transport_description;  ///< for the log
};

/// Collective. Throws BadInput if the device is missing, or the problem does not suit it.
Launch plan_launch(const Job& job, const Settings& settings);

/// Says how many threads there are and why, and warns if they are too many.
void describe_threads(Log& log, const host::Threads& threads, std::string_view prefix = "");

/// Writes the first lines of the log.
void describe_launch(Log& log, const Settings& settings, const Launch& launch);

/// A solver, its fields' memory, and the back end that it runs on, which must outlive both.
struct Engine {
  std::shared_ptr<Backend> backend;
  std::shared_ptr<StateMemory> memory;
  std::unique_ptr<Solver> solver;
  bool is_staged;  ///< whether messages pass through the host's memory

  Engine(const Job& job, const Problem& problem, const Launch& launch, TransformPath path);

  /// Makes a solver for another problem on the same grid. Its fields are zero, and take the place
  /// of the old ones if they fit. Collective.
  void replace_solver(const Job& job, const Problem& problem, const Launch& launch);

  /// Returns the back end's new notes about its plans, from the lowest rank that has any.
  /// Collective.
  std::vector<std::string> take_notes(const Communicator& ranks) const;
};

}  // namespace whorl
