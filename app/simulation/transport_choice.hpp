// This file chooses whether transposes give MPI the GPU's pointers, or stage messages on the host.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "app/settings/settings.hpp"
#include "solver/transpose/transport.hpp"

namespace whorl {

/// What MPI can do with the memory of the ranks' devices.
enum class MpiSupport {
  on_cpu,
  cuda_aware,
  not_cuda_aware,  ///< or at least MPI does not say that it is
  /// MPI would then wait for its copies on the wrong GPU, and so deliver incomplete messages.
  started_on_another_gpu,
};

/// Returns the weakest support of any rank. `opened_early` gives the GPU that this rank opened
/// before MPI started. Collective.
MpiSupport mpi_support(const Communicator& ranks, const Device& device,
                       const std::function<std::optional<int>()>& opened_early);

struct ChosenTransport {
  Transport transport;
  std::string description;  ///< how and why, or empty if there is nothing to tell
};

/// Throws BadInput if the transport that is wanted could give wrong results.
ChosenTransport choose_transport(TransportChoice wanted, RankGrid ranks, MpiSupport support);

}  // namespace whorl
