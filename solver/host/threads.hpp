// Chooses how many threads each rank runs, and keeps the library that runs them alive.
#pragma once

#include <optional>
#include <string>

#include "core/communicator.hpp"

namespace whorl::host {

/// The limit on the threads of one rank.
inline constexpr int most_threads = 1024;

/// Finds each rank's share of the cores, and must outlive every back end. While one Runtime exists,
/// another changes nothing. If the program has started Kokkos itself, a Runtime leaves it alone.
class Runtime {
 public:
  /// Shares each node's cores among `ranks`. Collective. Throws Failure if an earlier Runtime has
  /// shut Kokkos down, because Kokkos cannot start twice in a process.
  explicit Runtime(const Communicator& ranks);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  static bool is_running();

 private:
  bool is_first_ = !is_running();
  bool owns_library_ = false;
};

struct Threads {
  int count = 1;
  std::string description;  ///< such as "4 per rank with OpenMP, because 4 ranks share 16 cores"
  std::string warning;      ///< empty unless some rank has more threads than cores
};

/// Chooses `wanted` threads, or else OMP_NUM_THREADS, or else one for each core of a rank's share.
/// All ranks get the same number, the least of any, since they have equal work. Collective.
Threads choose_threads(const Communicator& ranks, std::optional<int> wanted = {});

/// The number of workers that `share_out` uses. It is that of the innermost ThreadScope, or else
/// the one that `choose_threads` gives the ranks of the Runtime.
int thread_count();

/// Sets `thread_count()` while it exists. A plan has scratch memory for each worker, so it must run
/// under the same count as it was made under.
class ThreadScope {
 public:
  explicit ThreadScope(int count);
  ThreadScope(const ThreadScope&) = delete;
  ThreadScope& operator=(const ThreadScope&) = delete;
  ~ThreadScope();

 private:
  int outer_count_ = thread_count();
};

/// This rank's share of its node's cores, whatever number of threads has been asked for.
int core_count();

}  // namespace whorl::host
