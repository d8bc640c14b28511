// Deals the ranges of a loop to a team of threads, and brings their exceptions back to the caller.
#include "solver/host/parallel.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <vector>

#include "core/stopwatch.hpp"
#include "solver/host/team.hpp"
#include "solver/host/team_size.hpp"

namespace whorl::host {
namespace {

/// False while a team is at work, so that a loop inside a loop stays on its thread. It is also
/// false for good after a fork, because the child has lost the threads that OpenMP would wait for.
std::atomic<bool>& is_team_free() {
  static std::atomic<bool> is_free = true;
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { is_free = false; });
  return is_free;
}

/// Calls `run(first, end)` on each thread of a team, for that thread's range of the workers.
void run_on_team(int workers, const std::function<void(int, int)>& run) {
  static TeamSize team_size;
  static const Stopwatch clock;
  const double start = clock.seconds();
  const int size = team_size.choose(workers, start);
  if (size == 1) return run(0, workers);

  std::vector<double> busy(size);
  std::vector<std::exception_ptr> errors(size);
  is_team_free() = false;
  run_team(size, [&](int member) {
    try {
      busy[member] = timed([&] { run(workers * member / size, workers * (member + 1) / size); });
    } catch (...) {
      errors[member] = std::current_exception();
    }
  });
  is_team_free() = true;
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
  const double now = clock.seconds();
  team_size.record(now - start, std::ranges::max(busy), now);
}

}  // namespace

void share_out(Index count, const std::function<void(int, Index, Index)>& work, Index item_size) {
  const int workers = thread_count();
  const auto run = [&](int first_worker, int end_worker) {
    for (int worker = first_worker; worker < end_worker; ++worker) {
      const Index first = count * worker / workers;
      const Index end = count * (worker + 1) / workers;
      if (first < end) work(worker, first, end);
    }
  };
  const bool is_small = count < 2 || count * item_size < least_shared_elements;
  if (workers == 1 || is_small || !is_team_free()) return run(0, workers);
  run_on_team(workers, run);
}

}  // namespace whorl::host
