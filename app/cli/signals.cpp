// The signals are blocked in every thread, and one thread waits for them. A handler would not do,
// because any library may replace it with its own, as compilers such as NVRTC tend to.
#include "app/cli/signals.hpp"

#include <atomic>
#include <csignal>
#include <thread>

namespace whorl {
namespace {

// NOLINTBEGIN(*-avoid-non-const-global-variables)
std::atomic<int> noted = 0;  ///< the most severe signal so far
std::atomic<bool> released = false;
// NOLINTEND(*-avoid-non-const-global-variables)

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

bool terminates(int signal) { return signal == SIGTERM || signal == SIGINT; }

void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  const sigset_t set = set_of({signal});
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
  std::raise(signal);
}

void listen(sigset_t signals) {
  for (int signal = 0; sigwait(&signals, &signal) == 0;) {
    const bool is_second_interrupt = signal == SIGINT && noted == SIGINT;
    if (!terminates(noted)) noted = signal;
    if (released || is_second_interrupt) die_of(signal);
  }
}

}  // namespace

void catch_signals() {
  const sigset_t signals = set_of({SIGUSR1, SIGUSR2, SIGTERM, SIGINT});
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // While this one is blocked, a write past `ulimit -f` fails with EFBIG and does not kill us.
  const sigset_t file_too_large = set_of({SIGXFSZ});
  pthread_sigmask(SIG_BLOCK, &file_too_large, nullptr);
  std::thread(listen, signals).detach();
}

void release_signals() {
  released = true;
  if (noted != 0) die_of(noted);
}

StopRequest signalled_stop() {
  if (noted == 0) return StopRequest::none;
  return terminates(noted) ? StopRequest::stop : StopRequest::pause;
}

}  // namespace whorl
