// These tests check collective calls, and how an error on one rank reaches the others.
#include "core/communicator.hpp"

#include <gmock/gmock.h>

#include "core/error.hpp"

namespace whorl {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Property;
using testing::StrEq;

template <class Text>
auto throws(Exit status, const Text& text) {
  return testing::Throws<Error>(
      AllOf(Property(&Error::status, status), Property(&Error::what, text)));
}

class Collective : public testing::Test {
 protected:
  void SetUp() override {
    if (world.size() != 3) GTEST_SKIP() << "it needs three ranks";
  }

  Communicator world = Communicator::world();
  int rank = world.rank();
};

TEST_F(Collective, AnErrorOnOneRankIsThrownOnAllWithItsStatus) {
  const auto action = [&] {
    if (rank == 2) throw BlowUp("only on {}", rank);
  };
  EXPECT_THAT([&] { world.together(action); }, throws(Exit::blew_up, StrEq("only on 2")));
}

TEST_F(Collective, OfSeveralErrorsAllThrowTheLowestRanks) {
  const auto action = [&] {
    if (rank == 1) throw BadInput("first");
    if (rank == 2) throw Failure("second");
  };
  EXPECT_THAT([&] { world.together(action); }, throws(Exit::bad_input, StrEq("first")));
}

TEST_F(Collective, AFailureNamesItsRankAndNodeUnlessItIsEverywhere) {
  const auto fails_from = [&](int first) {
    return [this, first] {
      world.together([&] {
        if (rank >= first) throw Failure("broken");
      });
    };
  };
  EXPECT_THAT(fails_from(1), throws(Exit::failure, MatchesRegex(R"(broken \(rank 1 on .+\))")));
  EXPECT_THAT(fails_from(0), throws(Exit::failure, StrEq("broken")));
}

TEST_F(Collective, AnExceptionOfTheStandardLibrarySpreadsAsAFailure) {
  EXPECT_THAT([&] { world.on_root([] { throw std::bad_alloc(); }); },
              throws(Exit::failure, HasSubstr("out of memory")));
  EXPECT_THAT([&] { world.on_root([] { throw std::runtime_error(""); }); },
              throws(Exit::failure, StrEq("")));
}

TEST_F(Collective, AnActionThatSucceedsRunsOnceWhereItShould) {
  int everywhere = 0;
  int at_root = 0;
  world.together([&] { ++everywhere; });
  world.on_root([&] { ++at_root; });
  EXPECT_EQ(everywhere, 1);
  EXPECT_EQ(at_root, rank == 0 ? 1 : 0);
}

TEST_F(Collective, ReductionsReachEveryRank) {
  EXPECT_EQ(world.sum(rank + 0.5), 4.5);
  EXPECT_EQ(world.sum(Hash{1} << 63U), Hash{1} << 63U);
  EXPECT_EQ(world.max(-1.0 - rank), -1);
  EXPECT_TRUE(world.any(rank == 1));
  EXPECT_FALSE(world.any(false));
}

TEST_F(Collective, AllToAllCountsInRows) {
  using Row = std::array<int, 2>;
  const Parts one_each{{1, 1, 1}, {0, 1, 2}};
  const std::array<Row, 3> sent{{{rank, 0}, {rank, 1}, {rank, 2}}};
  std::array<Row, 3> received{};
  world.all_to_all(sent.data(), one_each, received.data(), one_each, sizeof(Row));
  EXPECT_THAT(received, ElementsAre(Row{0, rank}, Row{1, rank}, Row{2, rank}));
}

}  // namespace
}  // namespace whorl
