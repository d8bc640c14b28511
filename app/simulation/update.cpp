// This file changes the keys of a running simulation. The result is that of a checkpoint and a
// restart with the same keys, but no file is needed, and the modes stay at their addresses.
#include <algorithm>

#include "app/fields/forces.hpp"
#include "app/simulation/particle_plan.hpp"
#include "app/simulation/simulation_state.hpp"
#include "app/simulation/updated_settings.hpp"

namespace whorl {
namespace {

/// Throws BadInput unless the memory allows a solver for `problem`.
void check_room_for(const Problem& problem, const Launch& launch, const StateMemory& memory,
                    bool is_shared) {
  const std::string shortage =
      memory_shortage(problem, launch.ranks, launch.device.is_gpu(), launch.available);
  if (!shortage.empty()) throw BadInput("{}", shortage);
  if (is_shared && stored_components(problem) > memory.n_components()) {
    throw BadInput(
        "this change needs more memory, so the modes would have to move; let go of all "
        "arrays that share them first");
  }
}

/// Throws BadInput if a table would mix two quantities, or replace a file of the user's.
void check_directory_for(const Job& job, const UpdatedSettings& wanted,
                         const RunDirectory& directory, Index step) {
  wanted.check_tables_keep_meaning(job, directory, step);
  job.ranks.on_root([&] {
    for (const std::string& name : wanted.settings.output.own_tables()) {
      directory.check_writable(name);
    }
  });
}

}  // namespace

void SimulationState::update(const std::vector<std::string>& overrides) {
  integrator();
  UpdatedSettings wanted(settings(), clock(), overrides);
  if (wanted.changes.empty()) return;
  const SavedParticles sets{integrator().header().particles};
  count_particles(job_, wanted.settings, sets);
  if (directory() != nullptr) {
    check_sets_go_on(job_, wanted.settings, sets, *directory(), clock().step());
  }
  const Problem& problem = wanted.settings.problem;
  check_room_for(problem, launch_.value(), *integrator().engine().memory,
                 job_.ranks.any(edits().is_shared()));
  if (directory() != nullptr) check_directory_for(job_, wanted, *directory(), clock().step());
  const Handover handover = integrator().hand_over(wanted.needs_new_solver());
  std::vector<Path> inputs;
  job_.ranks.on_root(
      [&] { inputs = checked_force_files(problem, wanted.settings.forces, handover.forces); });
  open_outputs_if_idle();

  formulas_.clear();
  const Settings before = settings();
  Engine engine = integrator().release_engine();
  try {
    replace_integrator(engine, wanted.settings, handover, wanted.leave_the_flow_alone());
  } catch (const Error& error) {
    // Some forces can be judged only once the solver has them.
    if (error.status() != Exit::bad_input) throw;
    if (integrator_) engine = integrator_->release_engine();
    replace_integrator(engine, before, handover, true);
    if (outputs_) outputs_->reopen();
    throw;
  }

  for (const Change& change : wanted.changes) {
    job_.log.line("changed    {}, at step {}", describe(change), clock().step());
    integrator().add_to_history(describe(change));
  }
  for (const std::string& notice : settings().notices) {
    if (std::ranges::count(before.notices, notice) == 0) job_.log.line("note: {}", notice);
  }
  if (outputs_) outputs_->note_new_deck(inputs);
}

/// The new integrator takes the old one's place in memory, so references to it stay valid.
void SimulationState::replace_integrator(Engine& engine, const Settings& wanted,
                                         const Handover& handover, bool is_unchanged) {
  starting_clock_.restore(handover.header);
  integrator_.reset();
  plan_.settings = wanted;
  if (handover.modes) engine.replace_solver(job_, settings().problem, launch_.value());
  integrator_.emplace(job_, settings(), std::move(engine)).take_over(handover, is_unchanged);
  integrator_->series();
}

}  // namespace whorl
