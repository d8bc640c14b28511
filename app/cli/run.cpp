// This file is the commands `whorl run` and `whorl restart`. They give a Simulation the signals as
// its stop requests, and turn its outcome into an exit status.
#include "app/cli/commands.hpp"
#include "app/cli/signals.hpp"
#include "app/simulation/simulation.hpp"

namespace whorl {
namespace {

SimulationOptions as_part_of(const Job& job, SimulationOptions options) {
  options.since_launch = job.since_launch;
  options.opened_gpu_early = job.opened_gpu_early;
  return options;
}

Exit run_until_signalled(Simulation simulation) {
  const Outcome outcome = simulation.run({signalled_stop, "a signal"});
  if (outcome == Outcome::finished) return Exit::done;
  return outcome == Outcome::paused ? Exit::paused : Exit::stopped;
}

}  // namespace

Exit run(Job& job, const RunOptions& options) {
  return run_until_signalled(Simulation(job.ranks, options.deck, as_part_of(job, options.start)));
}

Exit restart(Job& job, const RestartOptions& options) {
  return run_until_signalled(Simulation::restart(job.ranks, options.source, options.overrides,
                                                 as_part_of(job, options.start)));
}

}  // namespace whorl
