// These tests check which GPU each of a node's four ranks takes, given those that it can see.
#include <gmock/gmock.h>

#include <array>

#include "core/error.hpp"
#include "solver/planning/device.hpp"

namespace whorl::binding_test {
namespace {

/// For each rank, its cards as letters.
using Views = std::array<std::string, 4>;

class Binding : public testing::Test {
 protected:
  void SetUp() override {
    if (world.size() != 4) GTEST_SKIP() << "it needs four ranks";
  }

  Device choose(const Views& views, const DeviceRequest& request = {}) const {
    return choose_device(world, request, [&] {
      cuda::GpuInventory inventory{{}, "this rank is shown none"};
      for (const char card : views.at(world.rank())) {
        inventory.gpus.push_back({"", 90, 0, {card}, 0, 0});
      }
      return inventory;
    });
  }

  void expect_cards(const Views& views, const std::string& cards,
                    const DeviceRequest& request = {}) const {
    const Device device = choose(views, request);
    const char card = cards.at(world.rank());
    EXPECT_EQ(views.at(world.rank()).at(device.gpu.value_or(-1)), card);
    EXPECT_EQ(device.sharers, std::ranges::count(cards, card));
  }

  Communicator world = Communicator::world();
};

TEST_F(Binding, RanksThatSeeAllCardsTakeThemInTurn) {
  expect_cards({"abcd", "abcd", "abcd", "abcd"}, "abcd");
  expect_cards({"abc", "abc", "abc", "abc"}, "abca");
}

TEST_F(Binding, ARankThatSeesOnlyItsOwnCardSharesItOnlyIfAnotherHasTheSame) {
  expect_cards({"d", "c", "b", "a"}, "dcba");
  expect_cards({"a", "a", "b", "c"}, "aabc");
}

TEST_F(Binding, RanksThatSeeTheCardsOfTheirSocketLeaveNoneIdle) {
  expect_cards({"ab", "ab", "cd", "cd"}, "abcd");
  expect_cards({"ab", "cd", "ab", "cd"}, "acbd");
}

TEST_F(Binding, ANumberInTheDeckCountsAmongTheCardsThatARankSees) {
  expect_cards({"ab", "ab", "cd", "cd"}, "bbdd", {DeviceRequest::Kind::gpu, 1});
}

TEST_F(Binding, CardsOnSomeRanksOnlyAreRefusedUnlessTheCpuIsAskedFor) {
  const Views views{"a", "b", "", "d"};
  const auto refused = testing::ThrowsMessage<Error>(testing::HasSubstr("none (rank 2 on "));
  EXPECT_THAT([&] { choose(views); }, refused);
  EXPECT_THAT([&] { choose(views, {DeviceRequest::Kind::gpu, {}}); }, refused);
  EXPECT_FALSE(choose(views, {DeviceRequest::Kind::cpu, {}}).is_gpu());
}

TEST_F(Binding, WithoutAnyCardTheCpuIsTakenUnlessAGpuIsAskedFor) {
  EXPECT_FALSE(choose({}).is_gpu());
  EXPECT_THROW(choose({}, {DeviceRequest::Kind::gpu, {}}), Error);
}

}  // namespace
}  // namespace whorl::binding_test
