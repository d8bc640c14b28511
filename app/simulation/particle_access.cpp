// This file has the members of Simulation that read and change the positions of particles.
#include <cmath>

#include "app/simulation/simulation.hpp"
#include "app/simulation/simulation_state.hpp"
#include "core/text.hpp"

namespace whorl {
namespace {

std::size_t find_set(const Problem& problem, const std::string& name) {
  std::vector<std::string> names;
  for (const ParticleLaw& law : problem.particles) names.push_back(law.name);
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  throw BadInput(
      "there are no particles \"{:.80}\"; {}", name,
      names.empty() ? "[particles.NAME] in the deck adds some" : "choose " + listed(names, "or"));
}

}  // namespace

Range Simulation::particle_share(const std::string& name) {
  Range share{};
  state_->attempt([&] {
    Particles& particles = state_->integrator().particles();
    share = particles.set(find_set(settings().problem, name)).share();
  });
  return share;
}

std::vector<Vec3<double>> Simulation::positions(const std::string& name, bool gather) {
  std::vector<Point> points;
  state_->request(fmt::format("get the positions of {}{}", name, gather ? " whole" : ""), [&] {
    ParticleSet& set = state_->integrator().particles().set(find_set(settings().problem, name));
    points = set.arrays().at("position").download();
    if (!gather) return;
    const Communicator& ranks = state_->job().ranks;
    const Parts all_of_own{std::vector(ranks.size(), set.share().count),
                           std::vector(ranks.size(), 0)};
    Parts shares;
    for (int rank = 0; rank < ranks.size(); ++rank) {
      shares.counts.push_back(set.law().share(rank, ranks.size()).count);
      shares.offsets.push_back(set.law().share(rank, ranks.size()).first);
    }
    const std::vector<Point> own = std::exchange(points, std::vector<Point>(set.law().count));
    ranks.all_to_all(own.data(), all_of_own, points.data(), shares, sizeof(Point));
  });
  return points;
}

void Simulation::set_positions(const std::string& name, std::span<const Vec3<double>> positions) {
  state_->request("set the positions of " + name, [&] {
    Integrator& integrator = state_->integrator();
    const std::size_t moved = find_set(settings().problem, name);
    ParticleSet& set = integrator.particles().set(moved);
    state_->job().ranks.together([&] {
      if (std::ssize(positions) != set.share().count) {
        throw BadInput("particles.{} needs {} on this rank, not {}", name,
                       counted(set.share().count, "position"), positions.size());
      }
      for (int number = set.share().first; const Point& point : positions) {
        if (!std::ranges::all_of(point, [](double x) { return std::isfinite(x); })) {
          throw BadInput("position {} of particles.{} is not finite", number, name);
        }
        ++number;
      }
    });
    // The starting points move too, so that the jump does not count as displacement.
    const std::vector<Point> before = set.arrays().at("position").download();
    std::vector<Point> start = set.arrays().at("start").download();
    for (std::size_t i = 0; i < start.size(); ++i) {
      if (positions[i] != before[i]) start[i] = positions[i] + (start[i] - before[i]);
    }
    set.arrays().at("start").upload(start);
    set.arrays().at("position").upload(positions);
    integrator.particles().note_jump(moved);
    integrator.add_to_history("a program moved particles." + name);
    state_->note_new_state();
  });
}

}  // namespace whorl
