// Weighs run.threads, OMP_NUM_THREADS, the cores of a rank and the limits of the libraries.
#include "solver/host/threads.hpp"

#include <charconv>
#include <cstdlib>

#include "core/text.hpp"
#include "solver/host/cores.hpp"
#include "solver/host/team.hpp"

namespace whorl::host {
namespace {

struct ProcessThreads {
  bool has_runtime = false;
  CoreShare share;
  int count = 1;
};

ProcessThreads& process_threads() {
  static ProcessThreads threads;
  return threads;
}

struct ThreadChoice {
  int count;
  std::string reason;

  void limit_to(int most, const std::string& why) {
    if (count > most) *this = {most, fmt::format("{}, but {}", reason, why)};
  }
};

/// The variable may be a list for nested loops, whose first number counts. Like OpenMP, this
/// ignores a value that it cannot read.
std::optional<int> omp_num_threads() {
  const char* variable = std::getenv("OMP_NUM_THREADS");
  const std::string_view list = variable != nullptr ? variable : "";
  const std::string_view text = trimmed(list.substr(0, list.find(',')));
  int count = 0;
  const char* end = std::to_address(text.end());
  const bool is_read = std::from_chars(std::to_address(text.begin()), end, count).ptr == end;
  return is_read && count > 0 ? std::optional(count) : std::nullopt;
}

/// This rank's choice, before the limit of the library that runs the threads.
ThreadChoice own_choice(std::optional<int> wanted) {
  ThreadChoice choice{process_threads().share.cores, process_threads().share.reason};
  if (wanted) {
    choice = {*wanted, fmt::format("run.threads is {}", *wanted)};
  } else if (const std::optional<int> count = omp_num_threads()) {
    choice = {*count, fmt::format("OMP_NUM_THREADS is {}", *count)};
  }
  choice.limit_to(most_threads, fmt::format("whorl runs at most {}", most_threads));

  int level = 0;
  check_mpi(MPI_Query_thread(&level), "MPI_Query_thread");
  if (level < MPI_THREAD_FUNNELED) choice.limit_to(1, "MPI does not provide MPI_THREAD_FUNNELED");
  return choice;
}

}  // namespace

Runtime::Runtime(const Communicator& ranks) {
  if (ranks.any(team_library_has_ended())) {
    throw Failure("whorl cannot start twice in a process; keep one Runtime for all simulations");
  }
  ProcessThreads& threads = process_threads();
  const CoreShare share = share_cores(ranks.node(), allowed_cores(), cpu_quota());
  if (is_first_) {
    threads.share = share;
    owns_library_ = start_team_library(own_choice({}).count);
  }
  const int count = choose_threads(ranks).count;
  if (is_first_) threads.count = count;
  threads.has_runtime = true;
}

Runtime::~Runtime() {
  if (owns_library_) stop_team_library();
  if (is_first_) process_threads() = {};
}

bool Runtime::is_running() { return process_threads().has_runtime; }

Threads choose_threads(const Communicator& ranks, std::optional<int> wanted) {
  ThreadChoice choice = own_choice(wanted);
  const TeamLimit limit = team_limit();
  choice.limit_to(limit.threads, limit.reason);

  const auto count = static_cast<int>(-ranks.max(-choice.count));
  if (ranks.any(choice.count > count)) choice.reason += fmt::format(" ({})", ranks.whereabouts());
  const std::string reason = ranks.first_text(choice.count == count ? choice.reason : "");

  const CoreShare& share = process_threads().share;
  const std::string warning = fmt::format(
      "each rank has {} threads, but {}; more threads than cores only slow a run down, so set "
      "run.threads={}",
      count, share.reason, share.cores);
  return {count, fmt::format("{} per rank with {}, because {}", count, team_library(), reason),
          ranks.first_text(count > share.cores ? warning : "")};
}

int thread_count() { return process_threads().count; }

ThreadScope::ThreadScope(int count) { process_threads().count = count; }

ThreadScope::~ThreadScope() { process_threads().count = outer_count_; }

int core_count() { return process_threads().share.cores; }

}  // namespace whorl::host
