// This file recognises Open MPI's mpirun, MPICH's mpiexec and Slurm's srun by the environment
// variables that they set.
#include "core/launcher.hpp"

#include <unistd.h>

#include <charconv>
#include <cstring>

#include "core/error.hpp"

namespace whorl {
namespace {

/// Returns the number with which `text` begins. Slurm lists the ranks per node as in "4(x2),3", and
/// the first number is the largest.
std::optional<int> leading_number(const char* text) {
  if (text == nullptr) return std::nullopt;
  int number = 0;
  const bool is_read = std::from_chars(text, text + std::strlen(text), number).ec == std::errc{};
  return is_read && number >= 0 ? std::optional(number) : std::nullopt;
}

struct Launcher {
  const char* name;
  const char* size_variable;  ///< holds the number of processes that it has started
  const char* remedy;
};

constexpr const char* use_own_mpirun = "Use the mpirun that belongs to that MPI";
constexpr Launcher open_mpi{"Open MPI's mpirun", "OMPI_COMM_WORLD_SIZE", use_own_mpirun};
constexpr Launcher hydra{"a launcher for MPICH or Intel MPI", "PMI_SIZE", use_own_mpirun};
/// SLURM_NTASKS would not do, because it is also set in a batch script's own shell.
constexpr Launcher srun{"srun", "SLURM_STEP_NUM_TASKS",
                        "Use srun --mpi=pmix for Open MPI or srun --mpi=pmi2 for MPICH, or else "
                        "the mpirun that belongs to that MPI"};

/// Returns whether this process was started by hand in the shell of `srun -n 4 --pty bash`. Its
/// variables then describe four tasks, but it is the only one that runs whorl. Only task 0 has the
/// terminal.
bool is_started_from_srun_shell(const Environment& environment) {
  return environment("SLURM_PTY_PORT") != nullptr &&
         leading_number(environment("SLURM_PROCID")).value_or(0) == 0 &&
         leading_number(environment("SLURM_TASK_PID")) != getpid();
}

/// Returns the launcher that started this process, or null. The check for mpirun comes before the
/// one for Slurm, because mpirun starts its daemons with srun, and its ranks inherit srun's
/// variables.
const Launcher* find_launcher(const Environment& environment) {
  const auto size = [&](const Launcher& launcher) {
    return leading_number(environment(launcher.size_variable));
  };
  if (size(open_mpi)) return &open_mpi;
  // srun --mpi=pmi2 sets PMI_SIZE too, but only mpiexec sets MPI_LOCALNRANKS.
  if (size(hydra) && (size(hydra) != size(srun) || environment("MPI_LOCALNRANKS") != nullptr)) {
    return &hydra;
  }
  return size(srun) && !is_started_from_srun_shell(environment) ? &srun : nullptr;
}

}  // namespace

std::optional<bool> read_switch(const Environment& environment, const char* name) {
  const char* variable = environment(name);
  const std::string_view text = variable != nullptr ? variable : "";
  if (text.empty()) return std::nullopt;
  if (text != "0" && text != "1") throw BadInput("{} must be 0 or 1, not {}", name, text);
  return text == "1";
}

std::optional<PlaceOnNode> place_on_node(const Environment& environment) {
  // Slurm comes last, because an mpirun in a batch job inherits its variables.
  for (const auto& names : {std::pair{"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
                            std::pair{"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
                            std::pair{"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"}}) {
    const std::optional<int> rank = leading_number(environment(names.first));
    const std::optional<int> ranks = leading_number(environment(names.second));
    if (rank && ranks) return PlaceOnNode{*rank, *ranks};
  }
  return std::nullopt;
}

void check_launcher(int ranks, std::string_view library, const Environment& environment) {
  const bool wants_separate_runs = read_switch(environment, "WHORL_SEPARATE_RUNS").value_or(false);
  if (wants_separate_runs && ranks > 1) {
    throw BadInput(
        "WHORL_SEPARATE_RUNS=1 asks for a separate run in each process, but MPI has connected {} "
        "processes. Start them with srun --mpi=none, or unset the variable for one run on all",
        ranks);
  }
  // Connected ranks have a launcher that MPI understands, whatever variables they have inherited.
  if (wants_separate_runs || ranks > 1) return;

  const Launcher* launcher = find_launcher(environment);
  if (launcher == nullptr) return;
  const int started = leading_number(environment(launcher->size_variable)).value_or(1);
  if (started <= 1) return;
  throw BadInput(
      "{0} has started {1} processes ({2}={1}), but MPI has not connected them, so each would do "
      "the whole run alone. This whorl uses {3}. {4}. If you mean each process to be a separate "
      "run, set WHORL_SEPARATE_RUNS=1",
      launcher->name, started, launcher->size_variable, library, launcher->remedy);
}

}  // namespace whorl
