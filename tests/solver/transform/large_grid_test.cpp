// These tests check counts and offsets that exceed 32 bits, on grids that are too large to
// allocate.
#include <gmock/gmock.h>

#include "solver/host/host.hpp"
#include "solver/host/scratch_size.hpp"
#include "solver/kernels/index_maps.hpp"
#include "solver/kernels/textbook_kernels.hpp"
#include "solver/planning/footprint.hpp"
#include "solver/transform/workspace.hpp"

namespace whorl::large_grid_test {
namespace {

/// A cube, and how many modes it retains.
struct Cube {
  Index n;
  Index half;   ///< along x
  Index whole;  ///< along y and z
  Index pitch;  ///< `half`, rounded up to 64 bytes

  Problem problem() const {
    const auto length = static_cast<int>(n);
    return {{{length, length, length}}, NavierStokes{}};
  }
  Layout layout(RankGrid ranks = {}, int rank = 0) const {
    return make_layout(problem().grid, ranks, rank, Precision::float64, 1);
  }

  friend std::ostream& operator<<(std::ostream& out, const Cube& cube) { return out << cube.n; }
};

using LargeGrid = testing::TestWithParam<Cube>;

TEST_P(LargeGrid, TheLastModeIsAtTheEndOfItsField) {
  const auto [n, half, whole, pitch] = GetParam();
  const Layout layout = GetParam().layout();
  EXPECT_EQ(GetParam().problem().grid.points(), n * n * n);
  EXPECT_EQ(layout.field_size(), whole * whole * pitch);

  const FullModeMap map{{layout, {}}};
  const Cell last{layout.mx.count - 1, layout.my.index(-1), layout.mz.index(-1)};
  EXPECT_EQ(map.index(last), (whole * whole - 1) * pitch + half - 1);
  EXPECT_EQ(map.full_index({layout.n[0] / 2, layout.n[1] - 1, layout.n[2] - 1}),
            n * n * (n / 2 + 1) - 1);
}

TEST_P(LargeGrid, TheWorkspaceAndTheFootprintHaveTheirClosedForms) {
  const auto [n, half, whole, pitch] = GetParam();
  const WorkspaceSize size({GetParam().problem().grid, GetParam().layout()}, 3, 5);
  EXPECT_EQ(size.slot, n * whole * pitch);
  EXPECT_EQ(size.chunk_in, 3 * n * pitch);
  EXPECT_EQ(size.chunk_out, 5 * n * pitch);

  // Nine registers, six slots and eight planes with their slack, and then the tiles of the thread.
  const Index bytes = 16 * (pitch * (9 * whole * whole + 6 * n * whole + 8 * n) + 32 * n);
  const host::ThreadScope one(1);
  const Layout layout = GetParam().layout();
  const host::ScratchSize scratch(layout, Precision::float64);
  const Index tiles =
      16 * (scratch.along_y_and_x(3, 5) + 2 * scratch.pass(layout.n[2], layout.pitch) +
            scratch.update(layout.pitch, 5));
  EXPECT_EQ(footprint(GetParam().problem(), {}, false), static_cast<double>(bytes + tiles));
}

/// Neither 7 nor 3 divides the points, so the shares are uneven.
TEST_P(LargeGrid, ThePencilsHoldEveryPointAndEveryModeOnce) {
  const auto [n, half, whole, pitch] = GetParam();
  constexpr RankGrid ranks{7, 3};
  Index points = 0;
  Index modes = 0;
  int owners_of_the_corner = 0;
  const Vec3<int> corner{static_cast<int>(half - 1), static_cast<int>(1 - half), -1};
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const Layout layout = GetParam().layout(ranks, rank);
    points += n * layout.y.count * layout.z.count;
    modes += layout.field_size() / layout.pitch * layout.mx.count;
    if (!layout.mx.contains(corner[0]) || !layout.my.contains(corner[1])) continue;

    // mz = -1 is the last plane, and the most negative my is the first row after the positive ones.
    ++owners_of_the_corner;
    const Index rows = Index{2} * layout.my.count;
    EXPECT_EQ(layout.mode_index(corner),
              ((whole - 1) * rows + rows / 2) * layout.pitch + layout.mx.count - 1);
  }
  EXPECT_EQ(points, n * n * n);
  EXPECT_EQ(modes, half * whole * whole);
  EXPECT_EQ(owners_of_the_corner, 1);
}

INSTANTIATE_TEST_SUITE_P(, LargeGrid,
                         testing::Values(Cube{2048, 683, 1365, 684}, Cube{4096, 1366, 2731, 1368},
                                         Cube{32768, 10923, 21845, 10924}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace whorl::large_grid_test
