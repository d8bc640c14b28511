#include "app/simulation/simulation_state.hpp"

#include <array>
#include <utility>

#include "app/simulation/finished_run.hpp"
#include "app/simulation/particle_plan.hpp"
#include "core/pieces.hpp"
#include "core/text.hpp"
#include "solver/host/host.hpp"

namespace whorl {
namespace {

/// Timing the phases of a step makes a GPU wait, so only one step in this many is timed there.
constexpr Index gpu_sampling_period = 64;

Job make_job(const Communicator& ranks, const SimulationOptions& options) {
  if (options.resume && options.overwrite) {
    throw BadInput("`resume` keeps an earlier run and `overwrite` replaces it; choose one");
  }
  if (!options.write_files && (options.resume || options.overwrite)) {
    throw BadInput("`resume` and `overwrite` act on a run's directory, so they need write_files");
  }
  if (ranks.any(!host::Runtime::is_running())) {
    throw Failure("a Simulation needs a whorl::Runtime; make one first, and keep it");
  }
  check_same_piece_bytes(ranks);
  return {ranks, options.since_launch, Log(ranks.is_root(), options.quiet, options.listener),
          options.opened_gpu_early};
}

}  // namespace

SimulationState::SimulationState(const Communicator& ranks, const SimulationOptions& options,
                                 const std::function<RunPlan(Job&)>& make_plan)
    : job_(make_job(ranks, options)), plan_(make_plan(job_)) {
  if (plan_.source) starting_clock_.restore(plan_.source->checkpoint.header());
  std::optional<LaterOutputs> later;
  if (plan_.lock) later.emplace(plan_.lock->directory());
  if (later && plan_.source && plan_.source->in_place) {
    job_.ranks.on_root([&] { later->find_after(starting_clock_.step()); });
    if (has_nothing_to_do(job_, starting_clock_, *plan_.lock, *plan_.source)) {
      leave_finished(job_, settings(), *plan_.lock, *plan_.source, *later, starting_clock_);
      return;
    }
  }
  guarded([&] { start(later); });
}

SimulationState::~SimulationState() {
  try {
    select_gpu();
  } catch (const Error&) {  // NOLINT(*-empty-catch): the members must be freed all the same
  }
}

/// With `later`, which are the outputs to remove, it also opens the run's files.
void SimulationState::start(const std::optional<LaterOutputs>& later) {
  const SavedParticles saved =
      SavedParticles::in(plan_.source ? &plan_.source->checkpoint : nullptr);
  count_particles(job_, plan_.settings, saved);
  if (later && plan_.source && plan_.source->in_place) {
    check_sets_go_on(job_, settings(), saved, plan_.lock->directory(), starting_clock_.step());
  }
  const Launch& launch = launch_.emplace(plan_launch(job_, settings()));
  describe_launch(job_.log, settings(), launch);
  if (plan_.source) {
    describe_restart_source(job_.log, *plan_.source);
    describe_changes(job_.log, *plan_.source);
    note_dropped_sets(job_.log, settings(), saved);
  }
  Integrator& made = integrator_.emplace(job_, settings(), launch);
  const double seconds =
      timed([&] { made.start(plan_.source ? plan_.source->continuation() : Continuation{}); });
  if (plan_.source) {
    job_.log.line("read       {}, verified in {} and loaded in {}",
                  readable_bytes(checkpoint_bytes(plan_.source->checkpoint.header())),
                  readable_duration(plan_.source->read_seconds), readable_duration(seconds));
  }
  log_memory("memory");
  timings_.start_up = job_.since_launch.seconds();

  made.series();  // throws if the fields are not finite, before any file is touched
  if (later) {
    outputs_.emplace(job_, settings(), *plan_.lock, made, timings_);
    outputs_->begin(source(), *later);
  }
  if (!had_nothing_to_do()) plan_.source.reset();  // closes the checkpoint
  agree(StopRequest::none);
  last_due_check_ = now_;
}

/// CUDA's current device belongs to the thread, and another simulation may have changed it.
void SimulationState::select_gpu() const {
  if (launch_ && launch_->device.gpu) cuda::open_gpu(*launch_->device.gpu);
}

void SimulationState::guarded(const std::function<void()>& action) {
  if (failure_) std::rethrow_exception(failure_);
  try {
    select_gpu();
    const host::ThreadScope threads(threads_);
    action();
    return;
  } catch (const Error& error) {
    failure_ = std::current_exception();
    job_.log.record(fmt::format("whorl: {}\n", error.what()));
  } catch (const std::exception& exception) {
    failure_ = std::make_exception_ptr(as_error(exception));
    job_.log.record(fmt::format("whorl: {}\n", as_error(exception).what()));
  }
  std::rethrow_exception(failure_);
}

void SimulationState::attempt(const std::function<void()>& action) {
  std::exception_ptr refusal;
  guarded([&] {
    try {
      action();
    } catch (const Error& error) {
      if (error.status() != Exit::bad_input) throw;
      refusal = std::current_exception();
    }
  });
  if (refusal) std::rethrow_exception(refusal);
}

void SimulationState::command(const std::string& call, const std::function<void()>& action) {
  require_same(call);
  attempt([&] { take_up_edits(); });
  guarded([&] {
    action();
    if (edits_) edits_->remember(integrator());
  });
}

void SimulationState::request(const std::string& call, const std::function<void()>& action) {
  require_same(call);
  attempt([&] {
    take_up_edits();
    action();
    if (edits_) edits_->remember(integrator());
  });
}

FieldEdits& SimulationState::edits() {
  return edits_ ? *edits_ : edits_.emplace(job_.ranks, gpu().has_value());
}

const PreparedFormula& SimulationState::formula(const std::string& text) {
  const Integrator& started = integrator();
  return formulas_.prepare(job_.ranks, text, settings(), launch_.value(), started);
}

void SimulationState::take_up_edits() {
  if (!edits_) return;
  const std::size_t edited_before = integrator().n_edited_fields();
  if (!edits_->take_up(integrator())) return;
  open_outputs_if_idle();
  if (!outputs_) return;
  outputs_->note_new_fields();
  if (integrator().n_edited_fields() > edited_before) outputs_->reopen();  // for a new column
}

void SimulationState::note_new_state() {
  open_outputs_if_idle();
  if (outputs_) outputs_->note_new_state();
}

/// A finished run is left as it is until the caller changes it.
void SimulationState::open_outputs_if_idle() {
  if (!had_nothing_to_do()) return;
  LaterOutputs later(plan_.lock->directory());
  job_.ranks.on_root([&] { later.find_after(clock().step()); });
  outputs_.emplace(job_, settings(), *plan_.lock, integrator(), timings_).begin(source(), later);
  plan_.source.reset();
}

Integrator& SimulationState::integrator() {
  if (!integrator_) start(std::nullopt);
  return integrator_.value();
}

double SimulationState::take_step() {
  select_gpu();  // a caller's StopSource may have used another
  // What the caller has set before the first step is the initial condition, which no kill may lose.
  if (clock().step() == 0) write_checkpoint();
  // The very first step on a GPU is not sampled, because it also loads the kernels.
  const bool sampled =
      !launch_.value().device.is_gpu() || timings_.step_count % gpu_sampling_period == 1;
  integrator().engine().solver->profile().set_sampling(sampled);
  const double seconds = timed([&] {
    try {
      integrator().prepare_step();
    } catch (const Error& error) {
      write_checkpoint();
      throw Failure("the run cannot go on from step {}: {}", clock().step(), error.what());
    }
    integrator().step();
  });
  ++timings_.step_count;
  timings_.steps += seconds;
  timings_.sampled_steps += sampled ? seconds : 0;
  return seconds;
}

StopRequest SimulationState::agree(StopRequest request) {
  std::array values{job_.since_launch.seconds(), static_cast<double>(request)};
  job_.ranks.max(values);
  now_ = clock().moment(values[0]);
  return static_cast<StopRequest>(values[1]);
}

void SimulationState::write_due_outputs() {
  const Moment before = std::exchange(last_due_check_, now_);
  if (outputs_) outputs_->write_due(before, now_);
}

void SimulationState::write_checkpoint() {
  if (outputs_) outputs_->write_checkpoint();
}

void SimulationState::log_memory(std::string_view label) {
  const auto bytes = static_cast<double>(integrator_.value().engine().backend->peak_bytes());
  job_.log.line("{:<10} {} per rank, {:.1f} bytes per point", label,
                readable_bytes(job_.ranks.max(bytes)),
                job_.ranks.sum(bytes) / static_cast<double>(settings().problem.grid.points()));
}

}  // namespace whorl
