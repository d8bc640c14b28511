// This file turns calls that differ between ranks into an error, where they would otherwise hang.
#pragma once

#include <string>

#include "core/communicator.hpp"

namespace whorl {

/// Throws BadInput, on all ranks, unless they all pass the same text. Collective.
void require_same_call(const Communicator& ranks, const std::string& call);

}  // namespace whorl
