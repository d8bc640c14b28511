// This file is the whorl program's entry point. It owns the signals, MPI's session and the exit
// status, none of which the library touches.
#include "app/cli/command_line.hpp"
#include "app/cli/signals.hpp"
#include "app/simulation/runtime.hpp"
#include "core/launcher.hpp"
#include "core/mpi_session.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/file/files.hpp"
#include "solver/planning/early_gpu.hpp"

int main(int argc, char** argv) {
  using namespace whorl;
  // This comes first, because a launcher may pass on a signal at any moment.
  catch_signals();
  const Stopwatch since_launch;
  start_hdf5();
  open_early_gpu();
  const MpiSession mpi;
  try {
    Job job{.ranks = Communicator::world(), .since_launch = since_launch, .opened_gpu_early = true};
    job.ranks.together([&] { check_launcher(job.ranks.size(), MpiSession::library()); });
    const Runtime runtime(job.ranks);
    const Exit status = execute(job, argc, argv);
    // Lost output must not hide a status such as "paused", on which a chain of jobs depends.
    if (status == Exit::done) job.ranks.on_root(check_standard_output);
    return static_cast<int>(status);
  } catch (const std::exception& exception) {
    return static_cast<int>(mpi.fail(with_file_size_limit(as_error(exception))));
  }
}
