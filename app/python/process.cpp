#include "app/python/process.hpp"

#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <mutex>
#include <set>

#include "app/simulation/runtime.hpp"
#include "core/launcher.hpp"
#include "core/mpi_session.hpp"
#include "solver/planning/early_gpu.hpp"

namespace whorl::python {
namespace {

struct Process {
  std::recursive_mutex mutex;
  pid_t id = 0;  ///< of the process that made the first simulation
  bool finalizes_mpi = false;
  std::unique_ptr<Runtime> runtime;
};

/// It is never destroyed, because a forked child must not shut its parent's libraries down.
Process& process() {
  static Process& only = *new Process;
  return only;
}

bool ask_mpi(int (*question)(int*)) {
  int answer = 0;
  check_mpi(question(&answer), "a query of MPI");
  return answer != 0;
}

/// Runs after the interpreter has ended.
void shut_down() {
  if (is_forked()) return;
  process().runtime.reset();
  int is_finalized = 0;
  MPI_Finalized(&is_finalized);
  if (process().finalizes_mpi && is_finalized == 0) MPI_Finalize();
}

std::set<std::string> names_in_environment() {
  std::set<std::string> names;
  for (const char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    names.insert(text.substr(0, text.find('=')));
  }
  return names;
}

void start_mpi() {
  open_early_gpu();
  const std::set<std::string> before = names_in_environment();
  int provided = 0;
  check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided), "MPI_Init_thread");
  process().finalizes_mpi = true;
  if (Communicator::duplicate(MPI_COMM_WORLD).size() > 1) return;
  // Open MPI describes its job in the environment. A program that this one starts, such as another
  // whorl or mpirun, would take itself for a part of that job, and fail.
  for (const std::string& name : names_in_environment()) {
    if (!before.contains(name)) unsetenv(name.c_str());
  }
}

void check_same_library(const std::string& of_mpi4py) {
  const std::string own = MpiSession::library();
  if (of_mpi4py.starts_with(own)) return;
  throw BadInput(
      "mpi4py uses {}, but whorl was built with {}; build mpi4py for that MPI, with `pip install "
      "--force-reinstall --no-binary mpi4py mpi4py`",
      of_mpi4py.substr(0, of_mpi4py.find_first_of(",\n")), own);
}

}  // namespace

SolverLock::SolverLock() : thread_(PyEval_SaveThread()) { process().mutex.lock(); }

SolverLock::~SolverLock() {
  process().mutex.unlock();
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    // As it shuts down, Python ends a daemon thread here by unwinding its stack. That would abort
    // the process from a destructor, so the thread waits for the exit instead.
    while (true) pause();
  }
}

Communicator join(const std::optional<ForeignRanks>& ranks) {
  if (ranks) check_same_library(ranks->second);
  if (process().id == 0) {
    start_hdf5();
    if (!ask_mpi(MPI_Initialized)) start_mpi();
    process().id = getpid();
    const nanobind::gil_scoped_acquire gil;
    Py_AtExit(shut_down);
  }
  if (const char* obstacle = obstacle_to_mpi()) throw BadInput("{}", obstacle);

  Communicator own = Communicator::duplicate(ranks ? MPI_Comm_f2c(ranks->first) : MPI_COMM_WORLD);
  if (!ranks) own.together([&] { check_launcher(own.size(), MpiSession::library()); });
  // Making a Runtime is collective, and only some of these ranks may have one already.
  auto runtime = std::make_unique<Runtime>(own);
  if (!process().runtime) process().runtime = std::move(runtime);
  return own;
}

bool has_started_mpi() { return process().finalizes_mpi; }

bool is_forked() { return process().id != 0 && process().id != getpid(); }

const char* obstacle_to_mpi() {
  if (is_forked()) {
    return "this process was forked from one that had made a Simulation, and so cannot use MPI; "
           "start workers with multiprocessing.get_context(\"spawn\")";
  }
  if (ask_mpi(MPI_Finalized)) return "MPI has been finalized, and a Simulation needs it";
  int level = 0;
  check_mpi(MPI_Query_thread(&level), "MPI_Query_thread");
  if (level < MPI_THREAD_SERIALIZED && !ask_mpi(MPI_Is_thread_main)) {
    return "this MPI allows calls only from the thread that started it";
  }
  return nullptr;
}

void skip_mpi_finalize() {
  if (process().id == 0 || obstacle_to_mpi() != nullptr) return;
  int size = 1;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size > 1) process().finalizes_mpi = false;
}

}  // namespace whorl::python
