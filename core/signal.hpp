// A Signal lets a caller poll an asynchronous operation, such as an MPI message or a GPU copy.
#pragma once

#include <functional>

namespace whorl {

/// Returns whether the operation has finished. It never blocks, and calling it lets MPI make
/// progress.
using Signal = std::function<bool()>;

/// The Signal of an operation that has already finished.
inline bool at_once() { return true; }

}  // namespace whorl
