#include "app/simulation/transport_choice.hpp"

#include <gmock/gmock.h>

#include "core/error.hpp"

namespace whorl {
namespace {

using testing::HasSubstr;

ChosenTransport transport_of_slabs(TransportChoice wanted, MpiSupport support) {
  return choose_transport(wanted, {2, 1}, support);
}

TEST(TransportChoice, GpusStageTheirMessagesUnlessMpiCanTakeTheirPointers) {
  const auto is_staged = [](MpiSupport support) {
    return transport_of_slabs(TransportChoice::automatic, support).transport.is_staged;
  };
  EXPECT_FALSE(is_staged(MpiSupport::on_cpu));
  EXPECT_FALSE(is_staged(MpiSupport::cuda_aware));
  EXPECT_TRUE(is_staged(MpiSupport::not_cuda_aware));
  EXPECT_TRUE(is_staged(MpiSupport::started_on_another_gpu));
}

TEST(TransportChoice, TheDeckOverrulesWhatMpiSays) {
  EXPECT_TRUE(
      transport_of_slabs(TransportChoice::staged, MpiSupport::cuda_aware).transport.is_staged);
  const ChosenTransport forced =
      transport_of_slabs(TransportChoice::direct, MpiSupport::not_cuda_aware);
  EXPECT_FALSE(forced.transport.is_staged);
  EXPECT_THAT(forced.description, HasSubstr("will crash"));
}

TEST(TransportChoice, AnMpiOnTheWrongCardNeverGetsDevicePointers) {
  EXPECT_THAT(
      [] { transport_of_slabs(TransportChoice::direct, MpiSupport::started_on_another_gpu); },
      testing::ThrowsMessage<BadInput>(HasSubstr("WHORL_EARLY_GPU=0")));
  EXPECT_NO_THROW(
      choose_transport(TransportChoice::direct, {1, 1}, MpiSupport::started_on_another_gpu));
}

TEST(TransportChoice, ACardOtherThanTheEarlyOneIsNoticed) {
  const auto support = [](int early, int chosen) {
    return mpi_support(Communicator::world(), {chosen, ""}, [=] { return early; });
  };
  EXPECT_EQ(support(0, 1), MpiSupport::started_on_another_gpu);
  EXPECT_NE(support(1, 1), MpiSupport::started_on_another_gpu);
}

}  // namespace
}  // namespace whorl
