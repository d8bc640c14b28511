// This file places, releases and moves the sets of particles, and gives them to checkpoints.
#include "app/simulation/particles.hpp"

#include <cmath>

#include "app/fields/random_positions.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

std::span<const Point> as_points(std::span<const double> values) {
  return {reinterpret_cast<const Point*>(values.data()), values.size() / 3};
}

}  // namespace

SavedParticles SavedParticles::in(const Checkpoint* checkpoint) {
  if (checkpoint == nullptr) return {};
  return {checkpoint->header().particles,
          [checkpoint](const std::string& set, const std::string& array, Range rows,
                       const Sink& sink) { checkpoint->get(set, array, rows, sink); }};
}

const StoredSet* SavedParticles::find(const ParticleLaw& law,
                                      const ParticleSettings& settings) const {
  const auto found = sets.find(law.name);
  return found != sets.end() && found->second.origin == settings.origin ? &found->second : nullptr;
}

Particles::Particles(Job& job, const Settings& settings, const Engine& engine, const Clock& clock)
    : job_(job),
      settings_(settings),
      engine_(engine),
      clock_(clock),
      release_times_(settings.problem.particles.size()) {
  if (settings.problem.particles.empty()) return;
  job.ranks.together([&] {
    for (const ParticleLaw& law : settings.problem.particles) {
      sets_.emplace_back(*engine.backend, job.ranks, settings.problem.grid, engine.memory->modes(),
                         law, engine.is_staged);
    }
  });
}

void Particles::start(const SavedParticles& saved, bool flow_is_unchanged, double time_jump) {
  for (std::size_t number = 0; number < sets_.size(); ++number) {
    const StoredSet* stored = saved.find(sets_[number].law(), settings_.output.particles[number]);
    job_.ranks.together(
        [&] { stored != nullptr ? restore(number, *stored, saved) : place(number); });
    if (std::optional<double>& time = release_times_[number]) *time += time_jump;
  }
  if (!flow_is_unchanged) note_jump();
  release_those_due();
}

void Particles::place(std::size_t number) {
  ParticleSet& set = sets_[number];
  const auto upload = [&](Range rows, std::span<const Point> points) {
    set.arrays().at("position").upload(points, rows.first - set.share().first);
  };
  const auto& positions = settings_.output.particles[number].positions;
  if (const auto* file = std::get_if<PositionFile>(&positions)) {
    return file->read(set.share(), upload);
  }
  for_each_piece(set.share(), 3, [&](Range rows, std::span<double> /*room*/) {
    if (const auto* listed = std::get_if<std::vector<Point>>(&positions)) {
      return upload(rows, std::span(*listed).subspan(rows.first, rows.count));
    }
    upload(rows,
           random_positions(std::get<RandomPositions>(positions), settings_.problem.grid, rows));
  });
}

/// Tracers that become heavy start with the fluid's velocity.
void Particles::restore(std::size_t number, const StoredSet& stored, const SavedParticles& saved) {
  ParticleSet& set = sets_[number];
  for (auto& [name, array] : set.arrays()) {
    if (name == "velocity" && std::ranges::count(stored.arrays, name) == 0) continue;
    saved.get(set.law().name, name, set.share(), [&](Range rows, std::span<const double> values) {
      array.upload(as_points(values), rows.first - set.share().first);
    });
  }
  if (std::ranges::count(stored.arrays, "velocity") == 0) set.follow_fluid();
  if (!stored.carried.contains("release_time")) return;
  release_times_[number] = stored.carried.at("release_time");
  set.history() = {stored.carried.at("earlier_by"), stored.carried.at("spans_two_steps") != 0};
}

void Particles::step(double dt) {
  fluid_.clear();
  const Numbers moving = released();
  for (const std::size_t number : moving) {
    warn_of_fast_settling(number, dt);
    sets_[number].predict(dt);
  }
  interpolate(moving, &ParticleSet::correct);
  fluid_.clear();  // those were the velocities at the predicted positions
  release_those_due();
}

/// The CFL condition bounds what the flow moves a particle in a step, but not what gravity does.
void Particles::warn_of_fast_settling(std::size_t number, double dt) {
  constexpr double most_cells = 2;
  const ParticleLaw& law = sets_[number].law();
  const double falling_time =
      std::min(law.response_time, clock_.time() - release_times_[number].value());
  const Vec3<double> per_length = settings_.problem.grid.inverse_spacing();
  double cells = 0;
  for (int axis = 0; axis < 3; ++axis) {
    cells += std::abs(law.gravity[axis]) * falling_time * dt * per_length[axis];
  }
  if (cells <= most_cells || !have_warned_.insert(number).second) return;
  job_.log.line(
      "warning: in step {}, particles.{} fall through about {:.2g} cells, and miss the eddies in "
      "between; shorten the step with time.max_dt or time.dt",
      clock_.step(), law.name, cells);
}

/// Sets that have yet to take a step are released again, to start with the new fluid velocity.
void Particles::note_jump(std::optional<std::size_t> only_set) {
  fluid_.clear();
  Numbers fresh;
  Numbers under_way;
  for (const std::size_t number : released()) {
    if (only_set && number != only_set) continue;
    (release_times_[number] == clock_.time() ? fresh : under_way).push_back(number);
  }
  locate(fresh, &ParticleSet::release);
  locate(under_way, &ParticleSet::forget_history);
}

void Particles::release_those_due() {
  newest_.clear();
  for (std::size_t number = 0; number < sets_.size(); ++number) {
    const std::optional<double> time = settings_.output.particles[number].release;
    if (release_times_[number] || (time && !clock_.has_reached(*time))) continue;
    newest_.insert(number);
    release_times_[number] = clock_.time();
    job_.log.line("released   {} of particles.{}, at t = {:.6g}",
                  counted(sets_[number].law().count, "particle"), sets_[number].law().name,
                  clock_.time());
  }
  locate({newest_.begin(), newest_.end()}, &ParticleSet::release);
}

auto Particles::released() const -> Numbers {
  Numbers numbers;
  for (std::size_t number = 0; number < sets_.size(); ++number) {
    if (release_times_[number]) numbers.push_back(number);
  }
  return numbers;
}

void Particles::interpolate(const Numbers& numbers, void (ParticleSet::*use)(const Point*)) {
  if (numbers.empty()) return;
  std::vector<Interpolator*> interpolators;
  for (const std::size_t number : numbers) interpolators.push_back(&sets_[number].interpolator());
  engine_.solver->diagnostics().interpolate_velocity(interpolators);
  for (const std::size_t number : numbers) {
    fluid_[number] = sets_[number].fluid_velocity();
    if (use != nullptr) (sets_[number].*use)(fluid_[number]);
  }
}

void Particles::locate(const Numbers& numbers, void (ParticleSet::*use)(const Point*)) {
  for (const std::size_t number : numbers) sets_[number].locate();
  interpolate(numbers, use);
}

/// All tracers are located together, because they can share the transforms.
const Point* Particles::velocity(std::size_t number) {
  if (!sets_[number].law().is_tracer()) return sets_[number].arrays().at("velocity").data();
  if (!fluid_.contains(number)) {
    Numbers tracers = released();
    std::erase_if(tracers, [&](std::size_t other) {
      return !sets_[other].law().is_tracer() || fluid_.contains(other);
    });
    locate(tracers, nullptr);
  }
  return fluid_.at(number);
}

std::vector<std::vector<double>> Particles::sample(std::size_t number, FormulaDiagnostics& formulas,
                                                   int sample) {
  fluid_.erase(number);
  return formulas.sample(sample, clock_.time(), sets_[number]);
}

std::map<std::string, StoredSet> Particles::headers() const {
  std::map<std::string, StoredSet> all;
  for (std::size_t number = 0; const ParticleSet& set : sets_) {
    StoredSet& stored = all[set.law().name];
    stored = {
        set.law().count, settings_.output.particles[number].origin, particle_arrays(set.law()), {}};
    if (const std::optional<double> time = release_times_[number++]) {
      stored.carried = {{"release_time", *time},
                        {"earlier_by", set.history().age},
                        {"spans_two_steps", set.history().spans_two_steps ? 1 : 0}};
    }
  }
  return all;
}

RowSource Particles::rows_of(std::size_t number, std::string path, const Point* vectors) const {
  const Range own = sets_[number].share();
  return {std::move(path),
          {3},
          sets_[number].law().count,
          own,
          [this, own, vectors](Range rows, std::span<double> values) {
            engine_.backend->copy(vectors + (rows.first - own.first), values.data(),
                                  values.size_bytes());
          }};
}

std::vector<RowSource> Particles::rows() {
  std::vector<RowSource> all;
  for (std::size_t number = 0; number < sets_.size(); ++number) {
    for (const auto& [name, array] : sets_[number].arrays()) {
      all.push_back(
          rows_of(number, particle_dataset(sets_[number].law().name, name), array.data()));
    }
  }
  return all;
}

SavedParticles Particles::save() {
  const auto copies = std::make_shared<std::map<std::string, std::vector<double>>>();
  for (const RowSource& source : rows()) {
    std::vector<double>& copy = (*copies)[source.path];
    copy.resize(Index{3} * source.own.count);
    source.get(source.own, copy);
  }
  return {headers(), [copies](const std::string& set, const std::string& array, Range rows,
                              const SavedParticles::Sink& sink) {
            sink(rows, copies->at(particle_dataset(set, array)));
          }};
}

}  // namespace whorl
