#include "app/simulation/transport_choice.hpp"

#include <gmock/gmock.h>

#include "core/error.hpp"

namespace whorl {
namespace {

using testing::HasSubstr;

Route route_of_slabs(ExchangeRoute wanted, MpiSupport support) {
  return choose_route(wanted, {2, 1}, support);
}

TEST(ExchangeRoute, GpusStageTheirMessagesUnlessMpiCanTakeTheirPointers) {
  const auto is_staged = [](MpiSupport support) {
    return route_of_slabs(ExchangeRoute::automatic, support).transport.is_staged;
  };
  EXPECT_FALSE(is_staged(MpiSupport::on_cpu));
  EXPECT_FALSE(is_staged(MpiSupport::cuda_aware));
  EXPECT_TRUE(is_staged(MpiSupport::not_cuda_aware));
  EXPECT_TRUE(is_staged(MpiSupport::started_on_another_gpu));
}

TEST(ExchangeRoute, TheDeckOverrulesWhatMpiSays) {
  EXPECT_TRUE(route_of_slabs(ExchangeRoute::staged, MpiSupport::cuda_aware).transport.is_staged);
  const Route forced = route_of_slabs(ExchangeRoute::direct, MpiSupport::not_cuda_aware);
  EXPECT_FALSE(forced.transport.is_staged);
  EXPECT_THAT(forced.description, HasSubstr("will crash"));
}

TEST(ExchangeRoute, AnMpiOnTheWrongCardNeverGetsDevicePointers) {
  EXPECT_THAT([] { route_of_slabs(ExchangeRoute::direct, MpiSupport::started_on_another_gpu); },
              testing::ThrowsMessage<BadInput>(HasSubstr("WHORL_EARLY_GPU=0")));
  EXPECT_NO_THROW(choose_route(ExchangeRoute::direct, {1, 1}, MpiSupport::started_on_another_gpu));
}

TEST(ExchangeRoute, ACardOtherThanTheEarlyOneIsNoticed) {
  const auto support = [](int early, int chosen) {
    return mpi_support(Communicator::world(), {chosen, ""}, [=] { return early; });
  };
  EXPECT_EQ(support(0, 1), MpiSupport::started_on_another_gpu);
  EXPECT_NE(support(1, 1), MpiSupport::started_on_another_gpu);
}

}  // namespace
}  // namespace whorl
