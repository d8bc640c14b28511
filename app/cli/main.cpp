#include "app/cli/command_line.hpp"
#include "app/cli/signals.hpp"
#include "core/launcher.hpp"
#include "core/mpi_session.hpp"
#include "core/pieces.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/file/files.hpp"
#include "solver/host/host.hpp"
#include "solver/planning/early_gpu.hpp"

int main(int argc, char** argv) {
  using namespace whorl;
  // First, because a launcher may pass on a signal at any moment.
  catch_signals();
  const Stopwatch since_launch;
  start_hdf5();
  open_early_gpu();
  const MpiSession mpi;
  try {
    const host::Runtime runtime;
    Job job{Communicator::world(), since_launch};
    job.ranks.together([&] { check_launcher(job.ranks.size(), MpiSession::library()); });
    agree_on_piece_bytes(job.ranks);
    const Exit status = execute(job, argc, argv);
    // Any other status says more, and a chain of jobs depends on it.
    if (status == Exit::done) job.ranks.on_root(check_standard_output);
    return static_cast<int>(status);
  } catch (const std::exception& exception) {
    return static_cast<int>(mpi.fail(with_file_size_limit(as_error(exception))));
  }
}
