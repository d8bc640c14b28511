// Counts and offsets that pass 32 bits, on grids that are never allocated.
#include <gmock/gmock.h>
#include <sys/mman.h>

#include <numeric>

#include "core/error.hpp"
#include "solver/footprint.hpp"
#include "solver/host/host.hpp"
#include "solver/kernels/index_maps.hpp"
#include "solver/kernels/textbook_kernels.hpp"
#include "solver/workspace.hpp"

namespace whorl {
namespace {

using testing::ElementsAre;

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

Index total(const Parts& parts) {
  return std::accumulate(parts.counts.begin(), parts.counts.end(), Index{0});
}

using LargeGrid = testing::TestWithParam<Cube>;

TEST_P(LargeGrid, TheLastModeIsAtTheEndOfItsField) {
  const auto [n, half, whole, pitch] = GetParam();
  const Layout layout = GetParam().layout();
  EXPECT_EQ(GetParam().problem().grid.points(), n * n * n);
  EXPECT_EQ(layout.field_size(), whole * whole * pitch);

  const FullModeMap map{{layout, {}, nullptr}};
  const Cell last{layout.mx.count - 1, layout.my.index(-1), layout.mz.index(-1)};
  EXPECT_EQ(map.index(last), (whole * whole - 1) * pitch + half - 1);
  EXPECT_EQ(map.full_index({layout.n[0] / 2, layout.n[1] - 1, layout.n[2] - 1}),
            n * n * (n / 2 + 1) - 1);
}

TEST_P(LargeGrid, TheLastRowOfAHalfTransformedFieldIsAtTheEndOfItsSlot) {
  const auto [n, half, whole, pitch] = GetParam();
  const MiddleMap<double> alone{GetParam().layout(), {}, static_cast<int>(n - 1)};
  EXPECT_EQ(alone.offset({0, 0, 0}, -1), (n * whole - 1) * pitch);

  // The second rank's modes come last, and the last of them is the negative one nearest to zero.
  const MiddleMap<double> shared{GetParam().layout({2, 1}), {}, static_cast<int>(n / 2 - 1)};
  EXPECT_EQ(shared.offset({0, 0, 0}, static_cast<int>(-(half + 1) / 2)),
            (n / 2 * whole - 1) * pitch);
}

TEST_P(LargeGrid, TheWorkspaceAndTheFootprintHaveTheirClosedForms) {
  const auto [n, half, whole, pitch] = GetParam();
  const WorkspaceSize size(GetParam().layout(), 3, 5);
  EXPECT_EQ(size.slot, n * whole * pitch);
  EXPECT_EQ(size.chunk_in, 3 * n * pitch);
  EXPECT_EQ(size.chunk_out, 5 * n * pitch);

  // Nine registers, six slots and eight planes.
  const Index bytes = 16 * pitch * (9 * whole * whole + 6 * n * whole + 8 * n);
  // Each thread has 14 tiles of 16 lines.
  const Index tiles = Index{14} * 16 * GetParam().problem().grid.n[0] * 16 * host::thread_count();
  EXPECT_EQ(footprint(GetParam().problem(), {}, false), static_cast<double>(bytes + tiles));
}

TEST_P(LargeGrid, RoutesCoverEveryRowAndBothEndsAgree) {
  const auto [n, half, whole, pitch] = GetParam();
  constexpr int p = 3;
  const auto routes = [&](int rank) { return outer_routes(GetParam().layout({p, 1}, rank)); };
  Index rows = 0;
  for (int from = 0; from < p; ++from) {
    const Parts sent = routes(from).outside;
    rows += total(sent);
    EXPECT_THAT(sent.offsets, ElementsAre(0, sent.counts[0], sent.counts[0] + sent.counts[1]));
    for (int to = 0; to < p; ++to) EXPECT_EQ(sent.counts[to], routes(to).inside.counts[from]);
  }
  EXPECT_EQ(rows, n * whole);

  const Routes middle = middle_routes(GetParam().layout({1, 2}), 5);
  EXPECT_THAT(middle.outside.counts, ElementsAre(5 * n / 2, 5 * n / 2));
  EXPECT_THAT(middle.inside.offsets, ElementsAre(0, 5 * n / 2));
}

INSTANTIATE_TEST_SUITE_P(, LargeGrid,
                         testing::Values(Cube{2048, 683, 1365, 684}, Cube{4096, 1366, 2731, 1368},
                                         Cube{32768, 10923, 21845, 10924}),
                         testing::PrintToStringParamName());

TEST(HugeGrid, MoreRowsThanMpiCanCountAreRefused) {
  const Grid grid{{131072, 131072, 131072}};
  EXPECT_THROW(outer_routes(make_layout(grid, {2, 1}, 0, Precision::float64, 1)), BadInput);
  const Layout thin = make_layout(grid, {1024, 1}, 1, Precision::float64, 1);
  EXPECT_EQ(total(outer_routes(thin).outside), Index{131072} * 2 * 43);
}

TEST(HugeGrid, TheLastElementOfAPlaneIsAtTheEndOfItsChunk) {
  // Each of two ranks has 16384 columns, and 32768 rows of five fields.
  const Layout layout = make_layout({{98304, 65536, 1}}, {1, 2}, 0, Precision::float32, 1);
  constexpr Index block = Index{16384} * 32768 * 5;
  constexpr std::size_t bytes = 2 * block * sizeof(Complex<float>);
  void* addresses = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (addresses == MAP_FAILED) GTEST_SKIP() << "the address space is limited";

  auto* chunk = static_cast<Complex<float>*>(addresses);
  const InnerMap<float> map{layout, {chunk, block}};
  EXPECT_EQ(&map.element({0, 0, 32768 * 5 - 1}, 32767) - chunk, 2 * block - 1);
  EXPECT_EQ(WorkspaceSize(layout, 3, 5).chunk_out, 2 * block);
  munmap(addresses, bytes);
}

}  // namespace
}  // namespace whorl
