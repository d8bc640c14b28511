// These tests check offsets in files of many terabytes, of which only a few rows are written.
#include <fcntl.h>
#include <gmock/gmock.h>

#include <bit>
#include <fstream>

#include "core/decomposition.hpp"
#include "io/checkpoint/format.hpp"
#include "io/snapshot/snapshot.hpp"

namespace whorl {
namespace {

namespace format = checkpoint_format;

/// All that the header of a checkpoint needs of a field.
class Blank final : public ModeStore {
 public:
  explicit Blank(const Layout& layout) : layout_(layout) {}

  const Layout& layout() const override { return layout_; }
  void get(int /*component*/, const ModeBlock& /*block*/) const override {}
  void set(int /*component*/, const ModeBlock& /*block*/) override {}

 private:
  Layout layout_;
};

Index bytes_read_so_far() {
  std::string label;
  Index bytes = -1;
  std::ifstream("/proc/self/io") >> label >> bytes;
  return bytes;
}

struct Share {
  int n;
  Index cut;
  RankGrid ranks;

  friend std::ostream& operator<<(std::ostream& out, const Share& share) {
    return out << share.n << "_on_" << share.ranks.p << "x" << share.ranks.q;
  }
};

/// The last block of the last rank, and a sparse checkpoint that has a place for it.
class LargeCheckpoint : public testing::TestWithParam<Share> {
 protected:
  void TearDown() override { std::filesystem::remove(path); }

  bool is_too_long_for_the_file_system() const {
    const auto bytes = static_cast<off_t>(checkpoint_bytes(grid, Precision::float64, 1));
    return ftruncate(File::for_appending(path).descriptor(), bytes) != 0;
  }

  /// Returns where the field begins.
  Index lay_out() const {
    const Blank field(layout);
    std::filesystem::remove(path);
    hdf5::File file = hdf5::File::create(path);
    format::write_header(file, {"", grid, Precision::float64, {"ux"}, 0, 0, {}, "", "", false},
                         {{"ux", &field, 0}});
    const Index offset = format::field(file, "ux").offset();
    file.close();
    return offset;
  }

  /// As docs/files.md has it.
  Index place_of(Vec3<int> m) const {
    const Index side = 2 * GetParam().cut + 1;
    return ((m[2] + side) % side * side + (m[1] + side) % side) * (GetParam().cut + 1) + m[0];
  }

  Path path = Path(testing::TempDir()) / fmt::format("whorl-sparse-{}.h5", getpid());
  Grid grid{{GetParam().n, GetParam().n, GetParam().n}};
  Layout layout =
      make_layout(grid, GetParam().ranks, GetParam().ranks.size() - 1, Precision::float64, 1);
  Pieces pieces = pieces_of(layout);
  std::vector<Complex<double>> room;
  ModeBlock block = ModeBlock::of(layout, pieces[pieces.size() - 1], room);
};

TEST_P(LargeCheckpoint, HasItsSize) {
  const Index cut = GetParam().cut;
  EXPECT_EQ(checkpoint_bytes(grid, Precision::float64, 6),
            static_cast<double>(6 * (2 * cut + 1) * (2 * cut + 1) * (cut + 1) * 16));
}

TEST_P(LargeCheckpoint, ItsChecksumCountsPlacesIn64Bits) {
  Hash expected = 0;
  block.for_each([&](Vec3<int> m, Complex<double>& value) {
    value = {1.0 * m[0], 0.5 * m[1]};
    const Hash j = 2 * place_of(m);
    expected += mix(std::bit_cast<Hash>(value.re) + golden_gamma * j) +
                mix(std::bit_cast<Hash>(value.im) + golden_gamma * (j + 1));
  });
  Hash sum = 0;
  for (const format::Run& run : format::runs_of(block)) sum += run.checksum();
  ASSERT_GT(format::runs_of(block).at(0).first, Hash{1} << 32U);
  EXPECT_EQ(sum, expected);
}

TEST_P(LargeCheckpoint, ARankReadsItsModesAndLittleElse) {
  if (is_too_long_for_the_file_system()) GTEST_SKIP() << "the file would be too long";
  const Index start = lay_out();
  File file(path, O_WRONLY);
  block.for_each_row([&](Vec3<int> m, std::span<Complex<double>> row) {
    for (int i = 0; i < std::ssize(row); ++i) row[i] = {static_cast<double>(place_of(m) + i), 1};
    file.write_at(start + 16 * place_of(m), std::as_bytes(row));
  });
  std::ranges::fill(block.values, Complex<double>{});

  const Checkpoint checkpoint(path);
  const Index before = bytes_read_so_far();
  ASSERT_GE(before, 0);
  checkpoint.get("ux", block);
  EXPECT_LT(bytes_read_so_far() - before, block.values.size_bytes() + 8192);

  Index right = 0;
  block.for_each([&](Vec3<int> m, Complex<double> value) {
    right += value.re == static_cast<double>(place_of(m)) && value.im == 1 ? 1 : 0;
  });
  ASSERT_GT(right, 0);
  EXPECT_EQ(right, block.values.size());
}

TEST_P(LargeCheckpoint, MoreThanAPieceIsNotReadAtOnce) {
  if (is_too_long_for_the_file_system()) GTEST_SKIP() << "the file would be too long";
  lay_out();
  const ModeBlock more = ModeBlock::of(layout, pieces_of(layout, 4 * piece_bytes())[0], room);
  EXPECT_THAT([&] { Checkpoint(path).get("ux", more); },
              testing::ThrowsMessage<Failure>(testing::HasSubstr("would move at once")));
}

INSTANTIATE_TEST_SUITE_P(, LargeCheckpoint,
                         testing::Values(Share{8192, 2730, {1, 1}}, Share{8192, 2730, {2048, 1}},
                                         Share{16384, 5461, {256, 128}}),
                         testing::PrintToStringParamName());

TEST(LargeSnapshot, TheLastRowIsAtTheEndOfItsComponent) {
  constexpr int n = 16384;
  SnapshotHeader header{};
  header.window = {{{0, n}, {0, n}, {0, n}}};
  header.precision = Precision::float64;
  header.components = {"ux", "uy", "uz"};
  EXPECT_EQ(header.row_offset(n - 1, n - 1), (Index{1} << 45) - Index{8} * n);
  EXPECT_EQ(header.bytes(), 3 * 0x1p45);

  // A slice across y, and a plane flow.
  header.window[1] = {77, 1};
  EXPECT_EQ(header.row_offset(77, n - 1), (Index{1} << 31) - Index{8} * n);
  header.window = {{{0, 4 * n}, {0, 4 * n}, {0, 1}}};
  header.precision = Precision::float32;
  EXPECT_EQ(header.row_offset(4 * n - 1, 0), (Index{1} << 34) - Index{16} * n);
}

}  // namespace
}  // namespace whorl
