// These tests check the number of blocks in a kernel launch, which a GPU limits to below 2^31.
#include <gtest/gtest.h>

#include "solver/cuda/module.hpp"
#include "solver/cuda/programs.hpp"
#include "solver/kernels/index_maps.hpp"

namespace whorl::cuda {
namespace {

TEST(LaunchSizes, ALoopHasAThreadForEachCellUntilTheBlocksRunOut) {
  const Extent modes_of_8192{2736, 5461, 5461};
  EXPECT_EQ(Module::blocks_for(modes_of_8192.cells()), 318'728'194);
  const Extent modes_of_16384{5464, 10923, 10923};
  EXPECT_EQ(Module::blocks_for(modes_of_16384.cells()), (1U << 31U) - 1);
}

TEST(LaunchSizes, AFusedPassHasATileForEachLineOrIsNotOffered) {
  const Load load(ZMap<double>{});
  const auto kernel = fused_kernel({Precision::float64, 256, 21848, 1, 43691, 85}, load, {}).kernel;
  if (!kernel) FAIL() << "there is none for 65536 x 65536 x 256 points";
  EXPECT_EQ(kernel->blocks,
            ceil_div<Index>(954'560'968, kernel->tiling.width) * kernel->tiling.cluster);
  const FusedChoice larger = fused_kernel({Precision::float64, 256, 43696, 1, 87381, 85}, load, {});
  EXPECT_FALSE(larger.kernel);
  EXPECT_EQ(larger.reason, "it has 2^31 lines or more on one rank");
}

}  // namespace
}  // namespace whorl::cuda
