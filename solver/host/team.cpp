// Runs a team of threads with any version of Kokkos from 3.4 on, or else with OpenMP.
#include "solver/host/team.hpp"

#ifdef WHORL_USES_KOKKOS
#include <Kokkos_Core.hpp>
#endif
// clang-tidy reads this file with GCC's options, but may have no omp.h of its own.
#if defined(_OPENMP) && __has_include(<omp.h>)
#include <omp.h>
#define WHORL_HAS_OMP_H
#endif

#include <limits>
#include <set>

#include "core/format.hpp"

namespace whorl::host {

std::vector<int> cores_of_openmp_places() {
  std::set<int> cores;  // NOLINT(misc-const-correctness): it changes if there is omp.h
#ifdef WHORL_HAS_OMP_H
  const int places = omp_get_proc_bind() == omp_proc_bind_false ? 0 : omp_get_num_places();
  for (int place = 0; place < places; ++place) {
    std::vector<int> numbers(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, numbers.data());
    cores.insert(numbers.begin(), numbers.end());
  }
#endif
  return {cores.begin(), cores.end()};
}

#ifdef WHORL_USES_KOKKOS

namespace {

using Space = Kokkos::DefaultHostExecutionSpace;

/// Kokkos::is_finalized() would do, but is missing before Kokkos 3.7.
bool& kokkos_has_ended() {
  static bool has_ended = false;
  return has_ended;
}

}  // namespace

std::string team_library() {
  return fmt::format("Kokkos {}.{} ({})", KOKKOS_VERSION / 10000, KOKKOS_VERSION / 100 % 100,
                     Space::name());
}

bool team_library_has_ended() { return kokkos_has_ended(); }

// Kokkos is not given the command line, because it would take --help for its own. Its warnings are
// off, because every rank of every command would print advice on binding threads.
bool start_team_library(int threads) {
  if (Kokkos::is_initialized()) return false;
#if KOKKOS_VERSION >= 30700
  Kokkos::initialize(
      Kokkos::InitializationSettings().set_num_threads(threads).set_disable_warnings(true));
#else
  Kokkos::InitArguments arguments;
  arguments.num_threads = threads;
  arguments.disable_warnings = true;
  Kokkos::initialize(arguments);
#endif
  return true;
}

void stop_team_library() {
  Kokkos::finalize();
  kokkos_has_ended() = true;
}

TeamLimit team_limit() {
  if (std::string(Space::name()) == "Serial") return {1, "this Kokkos has no threads"};
  const Space space;
  const int threads = space.concurrency();  // NOLINT(*-static-accessed-through-instance)
  return {threads,
          fmt::format("Kokkos was started with {}; set OMP_NUM_THREADS for more", threads)};
}

void run_team(int size, const std::function<void(int)>& work) {
  Kokkos::parallel_for("whorl", Kokkos::RangePolicy<Space>(0, size).set_chunk_size(1),
                       [&](int member) { work(member); });
  Space().fence();
}

#else

std::string team_library() { return "OpenMP"; }

bool team_library_has_ended() { return false; }

// Each loop names its number of threads, so the program's own settings of OpenMP stay as they are.
bool start_team_library(int /*threads*/) { return false; }

void stop_team_library() {}

TeamLimit team_limit() {
  int threads = std::numeric_limits<int>::max();  // NOLINT(misc-const-correctness): as above
#ifdef WHORL_HAS_OMP_H
  threads = omp_get_thread_limit();
#endif
  return {threads, fmt::format("OMP_THREAD_LIMIT is {}", threads)};
}

void run_team(int size, const std::function<void(int)>& work) {
#pragma omp parallel for schedule(static, 1) num_threads(size)
  for (int member = 0; member < size; ++member) work(member);
}

#endif

}  // namespace whorl::host
