#include "solver/planning/early_gpu.hpp"

#include <gtest/gtest.h>

#include <map>
#include <string>

#include "core/error.hpp"

namespace whorl::early_gpu_test {
namespace {

using Variables = std::map<std::string, std::string>;

std::optional<int> forecast(const Variables& variables, std::size_t cards) {
  const auto environment = [&](const char* name) {
    return variables.contains(name) ? variables.at(name).c_str() : nullptr;
  };
  return early_gpu(environment,
                   [&] { return cuda::GpuInventory{std::vector<cuda::Gpu>(cards), ""}; });
}

Variables under_mpirun(int rank, int ranks, Variables more = {}) {
  more["OMPI_COMM_WORLD_LOCAL_RANK"] = std::to_string(rank);
  more["OMPI_COMM_WORLD_LOCAL_SIZE"] = std::to_string(ranks);
  return more;
}

TEST(EarlyGpu, ARankOpensItsOwnCardUnderEachLauncher) {
  const Variables slurm{{"SLURM_LOCALID", "2"}, {"SLURM_STEP_TASKS_PER_NODE", "4(x2),3"}};
  EXPECT_EQ(forecast(slurm, 4), 2);
  EXPECT_EQ(forecast(under_mpirun(3, 4, slurm), 4), 3);
  EXPECT_EQ(forecast({{"MPI_LOCALRANKID", "1"}, {"MPI_LOCALNRANKS", "2"}}, 8), 1);
}

TEST(EarlyGpu, NoneIsOpenedUnlessSeveralRanksSeeACardEach) {
  EXPECT_FALSE(forecast({}, 4));
  EXPECT_FALSE(forecast(under_mpirun(0, 1), 4));
  EXPECT_FALSE(forecast(under_mpirun(0, 128), 4));
  EXPECT_FALSE(forecast(under_mpirun(0, 2), 0));
  EXPECT_FALSE(forecast(under_mpirun(-1, 2), 4));
}

TEST(EarlyGpu, AVariableOverrulesThatEitherWay) {
  const auto with = [](const char* value) { return Variables{{"WHORL_EARLY_GPU", value}}; };
  EXPECT_EQ(forecast(under_mpirun(3, 4, with("1")), 2), 1);
  EXPECT_FALSE(forecast(under_mpirun(3, 4, with("1")), 0));
  EXPECT_FALSE(forecast(under_mpirun(3, 4, with("0")), 4));
  EXPECT_THROW(forecast(with("yes"), 4), BadInput);
}

}  // namespace
}  // namespace whorl::early_gpu_test
