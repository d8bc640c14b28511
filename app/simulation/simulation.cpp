#include "app/simulation/simulation.hpp"

#include "app/simulation/simulation_state.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

/// The options that all ranks must agree on, because they decide which collective calls follow.
std::string describe(const SimulationOptions& options) {
  return fmt::format("{}{}{}{}", options.write_files ? "" : " without writing files",
                     options.overwrite ? " --overwrite" : "", options.resume ? " --resume" : "",
                     options.from ? " --from " + *options.from : "");
}

}  // namespace

Simulation::Simulation(const Communicator& ranks, const DeckSource& deck,
                       const SimulationOptions& options)
    : state_(std::make_unique<SimulationState>(ranks, options, [&](Job& job) {
        require_same_call(ranks,
                          fmt::format("run {}{} {} {}", deck.path, describe(options),
                                      fmt::join(deck.overrides, " "), deck.text.value_or("")));
        return plan_run(job, deck, options);
      })) {}

Simulation Simulation::restart(const Communicator& ranks, const Path& source,
                               const std::vector<std::string>& overrides,
                               const SimulationOptions& options) {
  return Simulation(std::make_unique<SimulationState>(ranks, options, [&](Job& job) {
    require_same_call(ranks, fmt::format("restart {}{} {}", source.string(), describe(options),
                                         fmt::join(overrides, " ")));
    return plan_restart(job, source, overrides, options);
  }));
}

Simulation::Simulation(std::unique_ptr<SimulationState> state) : state_(std::move(state)) {}
Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

void Simulation::step(Index count, const StopSource& stop) {
  StopRequest request = StopRequest::none;
  Index taken = 0;
  state_->command(fmt::format("take {}", counted(count, "step")), [&] {
    for (; taken < count && request == StopRequest::none && !is_finished(); ++taken) {
      state_->take_step();
      request = state_->agree(stop.poll());
      state_->write_due_outputs();
    }
  });
  if (count < 0) throw BadInput("the number of steps must be at least 0, not {}", count);
  if (taken < count && request == StopRequest::none) {
    throw BadInput(
        "the run has reached {0}, so it takes no more steps; give it a later {0}, or none",
        state_->clock().limit_reached());
  }
}

void Simulation::update(const std::vector<std::string>& overrides) {
  state_->request(fmt::format("update {}", fmt::join(overrides, " ")),
                  [&] { state_->update(overrides); });
}

Columns Simulation::series() {
  Columns row;
  state_->command("measure the series", [&] { row = state_->integrator().series(); });
  return row;
}

Path Simulation::checkpoint() {
  if (!state_->keeps_checkpoints()) {
    throw BadInput(
        "this simulation writes no checkpoints, because {}",
        state_->directory() == nullptr ? "write_files is off" : "output.checkpoints.keep = 0");
  }
  state_->command("write a checkpoint", [&] { state_->write_checkpoint(); });
  return state_->directory()->checkpoint(steps());
}

Index Simulation::steps() const { return state_->clock().step(); }

double Simulation::time() const { return state_->clock().time(); }

bool Simulation::is_finished() const { return state_->clock().is_finished(); }

bool Simulation::has_failed() const { return state_->has_failed(); }

bool Simulation::writes_files() const { return state_->directory() != nullptr; }

bool Simulation::keeps_checkpoints() const { return state_->keeps_checkpoints(); }

const Settings& Simulation::settings() const { return state_->settings(); }

}  // namespace whorl
