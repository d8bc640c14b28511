// This file starts MPI, and shuts the job down with a single message when a rank fails.
#include "core/mpi_session.hpp"

#include <dlfcn.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "core/stopwatch.hpp"

#ifdef WHORL_SANITIZE
/// Turns leak detection off. Open MPI leaks memory from plug-ins that it unloads before the program
/// ends, so no suppression can name them.
extern "C" const char* __asan_default_options() {
  return "detect_leaks=0:allocator_may_return_null=1";
}
#endif

namespace whorl {
namespace {

void print_error(const std::string& message) {
  std::fflush(stdout);
  std::fputs(("whorl: " + message + "\n").c_str(), stderr);
}

}  // namespace

MpiSession::MpiSession() {
  int provided = 0;
  check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided), "MPI_Init_thread");
  failed_ = std::make_unique<Communicator>(Communicator::world().split(0));
}

MpiSession::~MpiSession() {
  // A launcher kills all ranks when one exits with an error, so every rank waits for the others.
  MPI_Barrier(MPI_COMM_WORLD);
  failed_.reset();
  MPI_Finalize();
}

bool MpiSession::all_ranks_failed() const {
  // Lower ranks time out first, so that only one rank reports the error when several fail.
  const double patience = 3 + std::log2(1 + failed_->rank());
  MPI_Request meeting = MPI_REQUEST_NULL;
  if (MPI_Ibarrier(failed_->handle(), &meeting) != MPI_SUCCESS) return false;
  for (const Stopwatch waited; waited.seconds() < patience;) {
    int met = 0;
    if (MPI_Test(&meeting, &met, MPI_STATUS_IGNORE) != MPI_SUCCESS) return false;
    if (met != 0) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

Exit MpiSession::fail(const Error& error) const {
  if (has_abandoned_messages() || !all_ranks_failed()) {
    print_error(fmt::format("{} ({})", error.what(), failed_->whereabouts()));
    MPI_Abort(MPI_COMM_WORLD, static_cast<int>(error.status()));
  }
  if (failed_->is_root()) print_error(error.what());
  return error.status();
}

std::string MpiSession::library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  check_mpi(MPI_Get_library_version(text.data(), &length), "MPI_Get_library_version");
  const std::string description = text.data();
  return description.substr(0, description.find_first_of(",\n"));
}

/// The query functions are looked up at run time, because the MPI library in use may differ from
/// the one that whorl was built with.
bool MpiSession::is_cuda_aware() {
  if (void* of_mpich = dlsym(RTLD_DEFAULT, "MPIX_GPU_query_support")) {
    constexpr int cuda = 0;  // MPIX_GPU_SUPPORT_CUDA
    int supported = 0;
    const int code = reinterpret_cast<int (*)(int, int*)>(of_mpich)(cuda, &supported);
    if (code == MPI_SUCCESS && supported != 0) return true;
  } else if (void* of_open_mpi = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support")) {
    return reinterpret_cast<int (*)()>(of_open_mpi)() != 0;
  }
  // Cray's MPI derives from MPICH, but its GPU support is turned on by this variable.
  const char* of_cray = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return of_cray != nullptr && std::string_view(of_cray) == "1";
}

}  // namespace whorl
