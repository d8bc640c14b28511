#include "app/simulation/transport_choice.hpp"

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/mpi_session.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

constexpr std::string_view on_another_gpu =
    "MPI started on another GPU than a rank computes on (WHORL_EARLY_GPU=0 starts it on none)";

std::string reason_for_transport(TransportChoice wanted, MpiSupport support) {
  if (wanted == TransportChoice::direct && support == MpiSupport::not_cuda_aware) {
    return "run.exchange asks for it; MPI does not say that it is CUDA-aware, and will crash if it "
           "is not";
  }
  if (wanted != TransportChoice::automatic) return "run.exchange asks for it";
  if (support == MpiSupport::started_on_another_gpu) return std::string(on_another_gpu);
  return fmt::format("MPI {} that it is CUDA-aware",
                     support == MpiSupport::cuda_aware ? "says" : "does not say");
}

}  // namespace

MpiSupport mpi_support(const Communicator& ranks, const Device& device,
                       const std::function<std::optional<int>()>& opened_early) {
  if (!device.is_gpu()) return MpiSupport::on_cpu;
  std::optional<int> first;
  ranks.together([&] { first = opened_early(); });
  if (ranks.any(first && first != device.gpu)) return MpiSupport::started_on_another_gpu;
  return ranks.any(!MpiSession::is_cuda_aware()) ? MpiSupport::not_cuda_aware
                                                 : MpiSupport::cuda_aware;
}

ChosenTransport choose_transport(TransportChoice wanted, RankGrid ranks, MpiSupport support) {
  if (ranks.size() == 1) return {};
  if (wanted == TransportChoice::direct && support == MpiSupport::started_on_another_gpu) {
    throw BadInput("run.exchange cannot be \"direct\", because {}", on_another_gpu);
  }
  const bool on_gpu = support != MpiSupport::on_cpu;
  const bool needs_staging = on_gpu && support != MpiSupport::cuda_aware;
  const Transport transport{
      wanted == TransportChoice::automatic ? needs_staging : wanted == TransportChoice::staged};
  if (!on_gpu && !transport.is_staged) return {};

  const std::string way =
      transport.is_staged ? fmt::format("staged through a ring of {} of {} memory for each rank",
                                        readable_bytes(transport.staging_bytes(ranks)),
                                        on_gpu ? "pinned" : "the host's")
                          : "direct from the GPU's memory";
  return {transport, fmt::format("{}, because {}", way, reason_for_transport(wanted, support))};
}

}  // namespace whorl
