// Whether exchanges hand MPI the device's pointers, or stage their messages on the host.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "app/settings/settings.hpp"

namespace whorl {

/// What MPI can do with the memory of the ranks' devices.
enum class MpiSupport {
  on_cpu,
  cuda_aware,
  not_cuda_aware,  ///< as far as it says
  /// Then it would wait for its copies on the wrong card, and so deliver messages unfinished.
  started_on_another_gpu,
};

/// The least of any rank, given which GPU it opened before MPI started. Collective.
MpiSupport mpi_support(const Communicator& ranks, const Device& device,
                       const std::function<std::optional<int>()>& opened_early);

struct ChosenTransport {
  Transport transport;
  std::string description;  ///< how and why, or empty if there is nothing to tell
};

/// Throws BadInput if the route that is wanted could give wrong results.
ChosenTransport choose_transport(TransportChoice wanted, RankGrid ranks, MpiSupport support);

}  // namespace whorl
