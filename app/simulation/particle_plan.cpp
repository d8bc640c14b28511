#include "app/simulation/particle_plan.hpp"

#include "io/table/table.hpp"

namespace whorl {
namespace {

bool has_outputs_before(const RunDirectory& directory, const std::string& name, Index step) {
  const std::vector<Path> files = directory.files_of(name);
  if (files.size() > directory.snapshots_after(name, step - 1).size() && step > 0) return true;
  return has_rows_before(directory.table(name), step);
}

}  // namespace

void count_particles(const Job& job, Settings& settings, const SavedParticles& saved) {
  for (std::size_t number = 0; ParticleLaw & law : settings.problem.particles) {
    const ParticleSettings& set = settings.output.particles[number++];
    const auto* file = std::get_if<PositionFile>(&set.positions);
    if (file == nullptr) continue;
    const StoredSet* stored = saved.find(law, set);
    law.count = stored != nullptr ? stored->count : 0;
    if (stored != nullptr) continue;
    job.ranks.on_root([&] { law.count = file->count(ParticleLaw::most_particles); });
    law.count = static_cast<int>(job.ranks.max(law.count));
  }
}

void check_sets_go_on(const Job& job, const Settings& settings, const SavedParticles& saved,
                      const RunDirectory& directory, Index step) {
  job.ranks.on_root([&] {
    for (std::size_t number = 0; const ParticleLaw& law : settings.problem.particles) {
      const ParticleSettings& set = settings.output.particles[number++];
      if (saved.find(law, set) != nullptr) continue;
      const std::string name = "particles/" + law.name;
      const auto stored = saved.sets.find(law.name);
      if (stored != saved.sets.end() && stored->second.carried.contains("release_time")) {
        throw BadInput(
            "particles.{} has been released, so its start ({}) cannot become another ({}); give "
            "the new set a new name",
            law.name, stored->second.origin, set.origin);
      }
      if (has_outputs_before(directory, name, step)) {
        throw BadInput(
            "{} has the files of an earlier set of particles; give the new set a new name",
            (directory.path() / name).string());
      }
    }
  });
}

void note_dropped_sets(Log& log, const Settings& settings, const SavedParticles& saved) {
  const std::vector<ParticleLaw>& laws = settings.problem.particles;
  for (const auto& [name, stored] : saved.sets) {
    const auto law = std::ranges::find(laws, name, &ParticleLaw::name);
    if (law == laws.end()) {
      log.line("note: the deck has no particles.{}, so the run goes on without them", name);
    } else if (saved.find(*law, settings.output.particles[law - laws.begin()]) == nullptr) {
      log.line("note: particles.{} start afresh, because their start was another: {}", name,
               stored.origin);
    }
  }
}

std::vector<Path> position_files(const Settings& settings, const SavedParticles& saved) {
  std::vector<Path> paths;
  for (std::size_t number = 0; const ParticleLaw& law : settings.problem.particles) {
    const ParticleSettings& set = settings.output.particles[number++];
    const auto* file = std::get_if<PositionFile>(&set.positions);
    if (file != nullptr && saved.find(law, set) == nullptr) paths.push_back(file->path);
  }
  return paths;
}

}  // namespace whorl
