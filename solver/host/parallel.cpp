#include "solver/host/parallel.hpp"

#include <Kokkos_Core.hpp>
#include <fftw3.h>
#include <sched.h>
#include <sys/mman.h>
#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "core/communicator.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "solver/host/host.hpp"

namespace whorl::host {

namespace {

/// A line along z touches a different page for each element, so large pages save address
/// translations. The system may ignore the request.
void ask_for_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = 1U << 21U;
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr) {
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
}

/// Counts the ranks that may run on the same cores as this one. Launchers give two ranks either the
/// same cores or different ones, so it is enough to compare the first core. Collective.
int ranks_on_same_cores(const Communicator& ranks) {
  cpu_set_t allowed{};
  int first_core = 0;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
    while (!CPU_ISSET(first_core, &allowed)) ++first_core;
  }
  return ranks.node().split(first_core).size();
}

/// By default OpenMP starts a thread on every core that a rank may use, even if other ranks use
/// those cores too.
void share_cores([[maybe_unused]] int sharers) {
#ifdef KOKKOS_ENABLE_OPENMP
  // Under OMP_PROC_BIND this thread is already bound, and only OpenMP knows how many there were.
  const int cores = omp_get_num_procs();
  if (std::getenv("OMP_NUM_THREADS") == nullptr) omp_set_num_threads(std::max(cores / sharers, 1));
#endif
}

/// Kokkos::is_finalized() would do, but is missing before Kokkos 3.7.
bool& kokkos_has_ended() {
  static bool has_ended = false;
  return has_ended;
}

}  // namespace

using Space = Kokkos::DefaultHostExecutionSpace;

// Kokkos is not given the command line, because it would take --help for its own. Its warnings are
// off, because every rank of every command would print advice on binding threads.
Runtime::Runtime(const Communicator& ranks) {
  if (ranks.any(kokkos_has_ended())) {
    throw Failure("whorl cannot start twice in a process; keep one Runtime for all simulations");
  }
  const int sharers = ranks_on_same_cores(ranks);
  if (!owns_kokkos_) return;
  share_cores(sharers);
#if KOKKOS_VERSION >= 30700
  Kokkos::initialize(Kokkos::InitializationSettings().set_disable_warnings(true));
#else
  Kokkos::InitArguments arguments;
  arguments.disable_warnings = true;
  Kokkos::initialize(arguments);
#endif
}

Runtime::~Runtime() {
  if (!owns_kokkos_) return;
  Kokkos::finalize();
  kokkos_has_ended() = true;
}

bool Runtime::is_running() { return Kokkos::is_initialized(); }

int thread_count() {
  const Space space;
  return space.concurrency();  // NOLINT(*-static-accessed-through-instance): not static since 4.0
}

std::string libraries() {
  return fmt::format("Kokkos {}.{} ({}), {}", KOKKOS_VERSION / 10000, KOKKOS_VERSION / 100 % 100,
                     Space::name(), static_cast<const char*>(fftw_version));
}

Memory allocate(std::size_t bytes) {
  using Storage = Kokkos::View<double*, Kokkos::HostSpace>;
  try {
    const auto view = std::make_shared<Storage>(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, "whorl"), ceil_div(bytes, sizeof(double)));
    ask_for_huge_pages(view->data(), bytes);
    Kokkos::deep_copy(*view, 0);
    return {view, view->data()};
  } catch (const std::exception&) {
    throw Failure("cannot allocate {} of memory; use a smaller grid or more nodes",
                  readable_bytes(static_cast<double>(bytes)));
  }
}

void share_out(Index count, const std::function<void(int, Index, Index)>& work) {
  const int workers = thread_count();
  Kokkos::parallel_for("whorl", Kokkos::RangePolicy<Space>(0, workers), [&](int worker) {
    work(worker, count * worker / workers, count * (worker + 1) / workers);
  });
  Space().fence();
}

}  // namespace whorl::host
