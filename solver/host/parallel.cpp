#include "solver/host/parallel.hpp"

#include <Kokkos_Core.hpp>
#include <fftw3.h>
#include <sys/mman.h>

#include <memory>

#include "core/error.hpp"
#include "core/text.hpp"
#include "solver/host/host.hpp"

namespace whorl::host {

namespace {

/// A line along z touches a page for each of its elements. It is no more than advice.
void ask_for_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = 1U << 21U;
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr) {
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
}

}  // namespace

using Space = Kokkos::DefaultHostExecutionSpace;

// Kokkos is not shown the command line, where it would take --help for its own.
Runtime::Runtime() { Kokkos::initialize(); }

Runtime::~Runtime() { Kokkos::finalize(); }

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
