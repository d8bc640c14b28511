// These tests plan the transposes of grids that are too large to allocate. Sender and receiver must
// agree, and the index maps must point to where the rows arrive.
#include "solver/transpose/transpose_plan.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include "core/decomposition.hpp"
#include "solver/host/host.hpp"
#include "solver/transform/workspace.hpp"

namespace whorl::transpose_plan_test {
namespace {

Layout share_of(Vec3<int> n, RankGrid ranks, int rank) {
  return make_layout({n}, ranks, rank, Precision::float64, Index{1} << 24);
}

/// Addresses with no memory behind them.
class Addresses {
 public:
  explicit Addresses(Index elements)
      : bytes_(elements * sizeof(Complex<double>)),
        start_(
            mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {}
  Addresses(const Addresses&) = delete;
  Addresses& operator=(const Addresses&) = delete;
  ~Addresses() { munmap(start_, bytes_); }

  bool exist() const { return start_ != MAP_FAILED; }
  Complex<double>* data() const { return static_cast<Complex<double>*>(start_); }

 private:
  std::size_t bytes_;
  void* start_;
};

/// Returns the elements that `rank` sends.
template <class PlansOf>
Index expect_both_ends_to_agree(int rank, const PlansOf& plans_of) {
  Index elements = 0;
  const std::vector<Segment> sent = plans_of(rank).spectral_side;
  for (std::size_t k = 0; k < sent.size(); ++k) {
    const Segment received = plans_of(sent[k].rank).real_side.at(k);
    EXPECT_EQ(received.rank, rank);
    EXPECT_EQ(received.count, sent[k].count);
    elements += sent[k].count;
  }
  return elements;
}

TEST(TransposePlan, CarriesEveryRowThatIsNotARanksOwnAndBothEndsAgree) {
  for (const int n : {8192, 16384}) {
    for (const RankGrid ranks : {RankGrid{3, 1}, {100, 7}}) {
      const auto share = [&](int rank) { return share_of({n, n, n}, ranks, rank); };
      for (const int rank : {0, ranks.size() / 2, ranks.size() - 1}) {
        const Layout own = share(rank);
        Index elements = 0;
        for (int batch = 0; batch < own.batches(); ++batch) {
          elements += expect_both_ends_to_agree(rank, [&](int r) {
            return plan_zy_transpose(share(r), {{{n, n, n}}, share(r)}, batch);
          });
        }
        EXPECT_EQ(elements, Index{n - own.z.count} * own.my.size() * own.pitch);
        EXPECT_EQ(
            expect_both_ends_to_agree(rank, [&](int r) { return plan_yx_transpose(share(r), 5); }),
            Index{n - own.y.count} * own.chunk_planes * 5 * own.pitch);
      }
    }
  }
}

/// A rank among p sends all planes but its own, and half of a disc is pi / 4 of its box.
TEST(TransposePlan, OfASphereCarriesOnlyTheLinesOfItsDiscAndBothEndsAgree) {
  constexpr int n = 4096;
  const Grid grid{.n = {n, n, n}, .truncation = Truncation::phase_shift};
  for (const RankGrid ranks : {RankGrid{3, 1}, {5, 3}}) {
    std::vector<StoredModes> shares;
    shares.reserve(ranks.size());
    for (int rank = 0; rank < ranks.size(); ++rank) {
      shares.emplace_back(grid, make_layout(grid, ranks, rank, Precision::float64, Index{1} << 24));
    }
    Index elements = 0;
    for (int rank = 0; rank < ranks.size(); ++rank) {
      for (int batch = 0; batch < shares[rank].layout().batches(); ++batch) {
        elements += expect_both_ends_to_agree(
            rank, [&](int r) { return plan_zy_transpose(shares[r].layout(), shares[r], batch); });
      }
    }
    const double lines = pi / 2 * (2.0 / 9 * n * n);
    EXPECT_NEAR(static_cast<double>(elements) / (lines * n * (ranks.p - 1) / ranks.p), 1.002,
                0.002);
  }
}

/// The second rank has the odd my, so its last row is that of my = -1, and the first rank's is that
/// of my = -2. Both have 483 lines, and one of padding.
TEST(TransposePlan, TheYMapOfASphereFindsTheLastLineOfASlotAndOfABatch) {
  const Grid grid{.n = {1024, 1024, Grid::longest_axis}, .truncation = Truncation::phase_shift};
  const Layout layout = make_layout(grid, {2, 1}, 1, Precision::float64, 1);
  const auto backend = host::make_backend();
  const ModeTable table(*backend, grid, layout);
  const WorkspaceSize size(table.stored(), 3, 5);
  const Addresses memory(size.slot);
  if (!memory.exist()) GTEST_SKIP() << "the address space is limited";

  const YMap<double> map{
      layout, table.map().rows, {memory.data(), 0}, layout.z.count - 1, {memory.data(), 0}};
  EXPECT_EQ(map.address({483, 0, 0}, -1) - memory.data(), size.slot - 1);
  const Segment last = plan_zy_transpose(layout, table.stored(), 15).real_side.at(0);
  ASSERT_GT(last.count, Index{1} << 32);
  // Four lines of padding follow, which complete the first rank's last group of eight.
  EXPECT_EQ(map.address({483, 0, 0}, -2) - memory.data(), last.first + last.count - 1 - 4);
}

/// 8192 keeps |m| up to 2730, in rows of 2732. The ranks have |my| from 0 and from 1366.
TEST(TransposePlan, TheYMapFindsTheLastRowOfASlotAndOfABatch) {
  const Layout layout = share_of({8192, 8192, 8192}, {2, 1}, 1);
  const StoredModes stored({layout.n}, layout);
  const WorkspaceSize size(stored, 3, 5);
  ASSERT_EQ(size.slot, Index{8192} * 2730 * 2732);
  ASSERT_EQ(size.batch, Index{256} * 5461 * 2732);
  const Addresses memory(size.slot);
  if (!memory.exist()) GTEST_SKIP() << "the address space is limited";

  const YMap<double> map{layout, nullptr, {memory.data(), 0}, 4095, {memory.data(), 0}};
  EXPECT_EQ(map.address({2731, 0, 0}, -1366) - memory.data(), size.slot - 1);
  const Segment last = plan_zy_transpose(layout, stored, 15).real_side.at(0);
  EXPECT_EQ(last.first + last.count, Index{256} * 2731 * 2732);
  EXPECT_EQ(map.address({0, 0, 0}, -1) - memory.data(), Index{256 * 2731 - 1} * 2732);
}

/// Each of two ranks has 16384 columns, and 32768 rows of five fields.
TEST(TransposePlan, TheXMapFindsTheLastElementOfAPlane) {
  const Layout layout = share_of({98304, 65536, 1}, {1, 2}, 0);
  constexpr Index block = Index{16384} * 32768 * 5;
  const WorkspaceSize size({{layout.n}, layout}, 3, 5);
  EXPECT_EQ(size.dense_out, 2 * block);
  EXPECT_EQ(size.chunk_out, 2 * block);
  const Addresses memory(2 * block);
  if (!memory.exist()) GTEST_SKIP() << "the address space is limited";

  const XMap<double> map{layout, nullptr, {memory.data(), block}};
  EXPECT_EQ(map.address({0, 0, 32768 * 5 - 1}, 32767, 1) - memory.data(), 2 * block - 1);
  const Segment run = plan_yx_transpose(layout, 5).real_side.at(0);
  EXPECT_EQ(run.first + run.count, 2 * block);
}

}  // namespace
}  // namespace whorl::transpose_plan_test
