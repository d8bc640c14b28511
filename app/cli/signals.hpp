// This file turns the signals that the whorl program receives into stop requests.
#pragma once

#include "app/simulation/stop_request.hpp"

namespace whorl {

/// From now on SIGUSR1, SIGUSR2, SIGTERM and SIGINT are only noted. A second SIGINT ends the
/// process at once. SIGXFSZ has no effect, so a file-size limit is an error like a full disk.
/// To be called before there is any other thread.
void catch_signals();

/// Gives SIGUSR1, SIGUSR2, SIGTERM and SIGINT their usual effect again, and delivers any that was
/// noted.
void release_signals();

/// Returns `stop` if this rank has had SIGTERM or SIGINT, and `pause` after SIGUSR1 or SIGUSR2.
StopRequest signalled_stop();

}  // namespace whorl
