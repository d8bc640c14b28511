#pragma once

namespace whorl {

/// Why a run should halt before its end. A later one outranks an earlier one.
enum class StopRequest { none, wall_limit, user_signal, stop_file, termination };

/// From now on SIGUSR1, SIGUSR2, SIGTERM and SIGINT are only noted. A second SIGINT ends the
/// process at once. SIGXFSZ has no effect, so a file-size limit is an error like a full disk.
/// To be called before there is any other thread.
void catch_signals();

/// Gives the first four their usual effect again, and delivers one that was noted.
void release_signals();

/// What the signals that this rank has had ask for.
StopRequest signalled_stop();

}  // namespace whorl
