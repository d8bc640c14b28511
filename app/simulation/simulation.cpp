#include "app/simulation/simulation.hpp"

#include "app/simulation/simulation_state.hpp"

namespace whorl {

Simulation::Simulation(const Communicator& ranks, const DeckSource& deck,
                       const SimulationOptions& options)
    : state_(std::make_unique<SimulationState>(
          ranks, options, [&](Job& job) { return plan_run(job, deck, options); })) {}

Simulation Simulation::restart(const Communicator& ranks, const Path& source,
                               const std::vector<std::string>& overrides,
                               const SimulationOptions& options) {
  return Simulation(std::make_unique<SimulationState>(
      ranks, options, [&](Job& job) { return plan_restart(job, source, overrides, options); }));
}

Simulation::Simulation(std::unique_ptr<SimulationState> state) : state_(std::move(state)) {}
Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

void Simulation::step() {
  if (is_finished()) {
    throw BadInput(
        "the run has reached {0}, so it takes no more steps; restart it with a later {0}",
        state_->clock().limit_reached());
  }
  state_->guarded([&] {
    state_->take_step();
    state_->agree(StopRequest::none);
    state_->write_due_outputs();
  });
}

Columns Simulation::series() {
  Columns row;
  state_->guarded([&] { row = state_->integrator().series(); });
  return row;
}

Path Simulation::checkpoint() {
  if (!state_->keeps_checkpoints()) {
    throw BadInput(
        "this simulation writes no checkpoints, because {}",
        state_->directory() == nullptr ? "write_files is off" : "output.checkpoints.keep = 0");
  }
  state_->guarded([&] { state_->write_checkpoint(); });
  return state_->directory()->checkpoint(steps());
}

Index Simulation::steps() const { return state_->clock().step(); }

double Simulation::time() const { return state_->clock().time(); }

bool Simulation::is_finished() const { return state_->clock().is_finished(); }

const Settings& Simulation::settings() const { return state_->settings(); }

}  // namespace whorl
