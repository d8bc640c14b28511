#include "app/simulation/field_edits.hpp"

#include <algorithm>
#include <cmath>

namespace whorl {
namespace {

double checksum_of(const Integrator& integrator, std::size_t field) {
  const FieldDescription& description = integrator.equations().fields[field];
  return integrator.engine().memory->checksum({description.first_component, description.size()});
}

/// Memory must be freed before its back end, as the order of these members ensures.
struct SharedMemory {
  std::shared_ptr<Backend> backend;
  std::shared_ptr<StateMemory> memory;
};

}  // namespace

void FieldEdits::set(Integrator& integrator, std::size_t field,
                     std::span<const PointSource> sources) {
  Solver& solver = *integrator.engine().solver;
  if (is_watching_) wait_for_callers_kernels();
  if (energies_.empty()) energies_ = solver.energies();
  solver.set_field(integrator.equations().fields[field], sources);
  if (std::ranges::count(changed_, field) == 0) changed_.push_back(field);
  if (is_watching_) checksums_[field] = checksum_of(integrator, field);
}

std::shared_ptr<const void> FieldEdits::share(Integrator& integrator) {
  std::shared_ptr<const void> handle = shared_.lock();
  if (!handle) {
    const Engine& engine = integrator.engine();
    shared_ = handle = std::make_shared<SharedMemory>(SharedMemory{engine.backend, engine.memory});
  }
  is_watching_ = true;
  return handle;
}

/// The caller's library queues its kernels on streams of its own.
void FieldEdits::wait_for_callers_kernels() const {
  if (is_on_gpu_) cuda::wait_for_gpu();
}

std::vector<double> FieldEdits::find_writes(Integrator& integrator) const {
  std::vector<double> answers(checksums_.size() + 1);
  answers.back() = is_shared() ? 1 : 0;
  wait_for_callers_kernels();
  for (std::size_t i = 0; i < checksums_.size(); ++i) {
    answers[i] = checksum_of(integrator, i) != checksums_[i] ? 1 : 0;
  }
  ranks_.max(answers);
  return answers;
}

bool FieldEdits::take_up(Integrator& integrator) {
  Solver& solver = *integrator.engine().solver;
  const std::vector<FieldDescription>& fields = integrator.equations().fields;
  if (is_watching_) {
    const std::vector<double> is_written = find_writes(integrator);
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (is_written[i] == 0) continue;
      if (!std::isfinite(solver.energies()[i])) {
        throw BadInput(
            "the modes of {} have been given values that are not finite; write finite "
            "ones, or set the field",
            fields[i].name);
      }
      solver.constrain_field(fields[i]);
      if (std::ranges::count(changed_, i) == 0) changed_.push_back(i);
    }
    is_watching_ = is_written.back() != 0;
  }

  const bool has_changed = !changed_.empty();
  if (has_changed) integrator.note_edits(std::exchange(changed_, {}), energies_);
  if (has_changed || !is_watching_) remember(integrator);
  return has_changed;
}

void FieldEdits::remember(Integrator& integrator) {
  energies_.clear();
  checksums_.clear();
  if (!is_watching_) return;
  energies_ = integrator.engine().solver->energies();
  for (std::size_t i = 0; i < energies_.size(); ++i) {
    checksums_.push_back(checksum_of(integrator, i));
  }
}

}  // namespace whorl
