// These tests give the launcher check the variables that each way of starting whorl leaves.
#include "core/launcher.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <map>
#include <string>

#include "core/error.hpp"

namespace whorl::launcher_test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Variables = std::map<std::string, std::string>;

/// The message for a world of `ranks`, which is empty if the launch is accepted.
std::string refusal(int ranks, const Variables& variables) {
  try {
    check_launcher(ranks, "Some MPI 1.0", [&](const char* name) {
      return variables.contains(name) ? variables.at(name).c_str() : nullptr;
    });
    return "";
  } catch (const BadInput& error) {
    return error.what();
  }
}

/// The variables of a process that inherits `outer`, and whose own launcher sets `inner`.
Variables within(const Variables& outer, Variables inner) {
  inner.insert(outer.begin(), outer.end());
  return inner;
}

Variables mpirun(const char* size) { return {{"OMPI_COMM_WORLD_SIZE", size}}; }
Variables mpiexec(const char* size) { return {{"PMI_SIZE", size}, {"MPI_LOCALNRANKS", size}}; }
Variables srun(const char* size, const char* rank = "0", int task_process = getpid()) {
  return {{"SLURM_STEP_NUM_TASKS", size},
          {"SLURM_PROCID", rank},
          {"SLURM_TASK_PID", std::to_string(task_process)}};
}
/// The shell of `srun -n 4 --pty bash`.
Variables srun_shell() { return within(srun("4", "0", getppid()), {{"SLURM_PTY_PORT", "40405"}}); }

TEST(LauncherCheck, RefusesProcessesThatAreNotConnected) {
  EXPECT_THAT(refusal(1, mpirun("4")),
              AllOf(HasSubstr("OMPI_COMM_WORLD_SIZE=4"), HasSubstr("uses Some MPI 1.0"),
                    HasSubstr("Use the mpirun"), HasSubstr("WHORL_SEPARATE_RUNS=1")));
  EXPECT_THAT(refusal(1, mpiexec("2")), HasSubstr("PMI_SIZE=2"));
  EXPECT_THAT(refusal(1, srun("4")), HasSubstr("SLURM_STEP_NUM_TASKS=4"));
  EXPECT_THAT(refusal(1, within(srun("4"), {{"PMI_SIZE", "4"}})), HasSubstr("srun --mpi=pmix"));
}

TEST(LauncherCheck, AcceptsConnectedRanksAndASingleProcess) {
  EXPECT_EQ(refusal(1, {}), "");
  for (const int ranks : {1, 4}) {
    const std::string size = std::to_string(ranks);
    EXPECT_EQ(refusal(ranks, mpirun(size.c_str())), "");
    EXPECT_EQ(refusal(ranks, mpiexec(size.c_str())), "");
    EXPECT_EQ(refusal(ranks, srun(size.c_str())), "");
  }
}

TEST(LauncherCheck, AnMpirunCountsAndNotTheStepOfItsDaemons) {
  EXPECT_EQ(refusal(8, within(srun("2"), mpirun("8"))), "");
  EXPECT_EQ(refusal(1, within(srun("2"), mpirun("1"))), "");
  EXPECT_EQ(refusal(1, within(srun("2"), mpiexec("1"))), "");
  EXPECT_THAT(refusal(1, within(srun("1"), mpiexec("8"))), HasSubstr("PMI_SIZE=8"));
}

TEST(LauncherCheck, AcceptsOneProcessInABatchScriptOrAnInteractiveShell) {
  EXPECT_EQ(refusal(1, {{"SLURM_NTASKS", "4"}, {"SLURM_PROCID", "0"}}), "");
  EXPECT_EQ(refusal(1, srun_shell()), "");
  EXPECT_EQ(refusal(1, within(srun_shell(), {{"PMI_SIZE", "4"}})), "");
}

TEST(LauncherCheck, StillChecksALauncherThatIsStartedFromAnInteractiveShell) {
  EXPECT_THAT(refusal(1, within(srun_shell(), mpiexec("4"))), HasSubstr("PMI_SIZE=4"));
  EXPECT_THAT(refusal(1, within(srun_shell(), srun("2"))), HasSubstr("NUM_TASKS=2"));
  // Here the task is a script, which runs whorl as its child.
  EXPECT_THAT(refusal(1, within(srun_shell(), srun("2", "1", getppid()))),
              HasSubstr("NUM_TASKS=2"));
}

TEST(LauncherCheck, SeparateRunsMustBeAskedForAndMustBeSeparate) {
  const auto asking = [](const char* value) {
    return within(srun("4"), {{"WHORL_SEPARATE_RUNS", value}});
  };
  EXPECT_EQ(refusal(1, asking("1")), "");
  EXPECT_THAT(refusal(1, asking("0")), HasSubstr("has not connected them"));
  EXPECT_THAT(refusal(4, asking("1")), HasSubstr("srun --mpi=none"));
  EXPECT_EQ(refusal(1, asking("yes")), "WHORL_SEPARATE_RUNS must be 0 or 1, not yes");
}

}  // namespace
}  // namespace whorl::launcher_test
