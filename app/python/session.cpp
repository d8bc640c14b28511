#include "app/python/session.hpp"

#include <memory>
#include <set>
#include <utility>

#include "app/simulation/same_call.hpp"

namespace whorl::python {
namespace {

namespace nb = nanobind;

/// Taking the GIL can mean a wait of 5 ms for another thread, so it is not done at every step.
constexpr double seconds_between_polls = 0.05;

/// The GIL guards this.
std::set<Session*>& all_sessions() {
  static std::set<Session*> sessions;
  return sessions;
}

std::atomic<bool>& is_exiting() {
  static std::atomic<bool> flag = false;
  return flag;
}

/// Keeps an object from ever being destroyed.
template <class T>
void abandon(std::optional<T>& object) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks)
  if (object) new T(std::move(*object));
  object.reset();
}

}  // namespace

Session::Session(const std::optional<ForeignRanks>& ranks, nb::callable on_log)
    : on_log_(std::move(on_log)) {
  if (is_forked()) throw BadInput("{}", obstacle_to_mpi());
  {
    const SolverLock lock;
    ranks_ = join(ranks);
  }
  all_sessions().insert(this);
}

Session::~Session() {
  all_sessions().erase(this);
  try {
    close();
  } catch (const Error&) {  // NOLINT(*-empty-catch): there is nobody to tell
  }
}

const Communicator& Session::ranks() const {
  if (!ranks_) throw BadInput("the simulation has been closed");
  return *ranks_;
}

void Session::agree(const std::string& call, const std::string& fault) {
  locked([&] {
    require_same_call(ranks(), call);
    const std::string first = ranks().first_text(fault);
    if (!first.empty()) throw BadInput("{}", first);
  });
}

void Session::open(const std::function<Simulation(const Communicator&, Log::Listener)>& make) {
  locked([&] {
    const Simulation& made = simulation_.emplace(
        make(ranks(), [this](const std::string& line) { unread_.push_back(line); }));
    if (made.writes_files() && made.settings().output.directory.is_relative()) {
      working_directory_ = std::filesystem::current_path();
    }
  });
}

void Session::close() {
  if (!ranks_) return;
  std::optional<SolverLock> lock;
  if (!is_forked()) lock.emplace();  // in a child, a thread that is gone may hold it
  if (is_busy_ && lock) throw BadInput("a simulation cannot be closed in the middle of its steps");
  if (obstacle_to_mpi() != nullptr) {  // freeing a communicator would abort the program
    abandon(simulation_);
    abandon(ranks_);
  }
  simulation_.reset();
  ranks_.reset();
}

void Session::close_all() {
  is_exiting() = true;  // a daemon thread may still be taking steps
  while (!all_sessions().empty()) {
    Session* const session = all_sessions().extract(all_sessions().begin()).value();
    const nb::object keep_alive = nb::find(session);
    session->close();
  }
}

/// The log is passed on even if `action` fails, because its warnings may say why.
void Session::locked(const std::function<void()>& action) {
  if (is_forked()) throw BadInput("{}", obstacle_to_mpi());
  std::exception_ptr failure;
  {
    const SolverLock lock;
    if (const char* obstacle = obstacle_to_mpi()) throw BadInput("{}", obstacle);
    if (is_busy_) throw BadInput("a signal handler cannot use a simulation that is taking steps");
    is_busy_ = true;
    try {
      action();
    } catch (...) {
      failure = std::current_exception();
    }
    is_busy_ = false;
    note_position();
    if (!unread_.empty()) {
      const nb::gil_scoped_acquire gil;
      pass_on_log();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void Session::use(const std::function<void(Simulation&)>& action) {
  locked([&] {
    if (!simulation_) throw BadInput("the simulation has been closed");
    action(*simulation_);
  });
}

void Session::use_files(const std::function<void(Simulation&)>& action) {
  const auto check_directory = [&] {
    if (std::error_code gone; std::filesystem::current_path(gone) == working_directory_) return;
    throw BadInput("output.directory is relative to {}, so change back to that directory",
                   working_directory_.string());
  };
  use([&](Simulation& simulation) {
    if (!working_directory_.empty()) ranks().on_root(check_directory);
    action(simulation);
  });
}

void Session::advance(const std::function<void(Simulation&, const StopSource&)>& action,
                      const nb::object& on_progress) {
  std::exception_ptr interruption;
  bool is_any_interrupted = false;
  use_files([&](Simulation& simulation) {
    interruption_ = nullptr;
    action(simulation, {[&] { return poll(on_progress); }, "an interrupt"});
    // Left to Python, a signal during the last steps would interrupt only the rank that got it.
    if (ranks().size() > 1 && !interruption_ && !is_exiting()) call_python(on_progress);
    interruption = std::exchange(interruption_, nullptr);
    is_any_interrupted = ranks().any(interruption != nullptr);
  });
  if (interruption) std::rethrow_exception(interruption);
  if (is_any_interrupted) {
    PyErr_SetString(PyExc_KeyboardInterrupt, "another rank was interrupted");
    throw nb::python_error();
  }
}

StopRequest Session::poll(const nb::object& on_progress) {
  note_position();
  if (is_exiting()) return StopRequest::pause;
  if (since_poll_.seconds() < seconds_between_polls) return StopRequest::none;
  call_python(on_progress);
  return interruption_ ? StopRequest::pause : StopRequest::none;
}

/// Runs the signal handlers and the callbacks, and keeps what they raise as the interruption.
void Session::call_python(const nb::object& on_progress) {
  const nb::gil_scoped_acquire gil;
  try {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    pass_on_log();
    if (!on_progress.is_none()) on_progress();
  } catch (const nb::python_error&) {
    interruption_ = std::current_exception();
  }
  since_poll_ = {};
}

void Session::note_position() {
  if (!simulation_) return;
  steps_ = simulation_->steps();
  time_ = simulation_->time();
}

void Session::pass_on_log() {
  for (const std::string& line : std::exchange(unread_, {})) {
    on_log_(nb::bytes(line.data(), line.size()));
  }
}

}  // namespace whorl::python
