#include "app/simulation/launch.hpp"

#include "app/simulation/transport_choice.hpp"
#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "solver/planning/early_gpu.hpp"
#include "solver/planning/footprint.hpp"

namespace whorl {

int ranks_per_node(const Communicator& ranks) {
  return static_cast<int>(ranks.max(ranks.node().size()));
}

RankGrid arrange_ranks(const Settings& settings, int ranks, int per_node) {
  if (!settings.run.ranks) return choose_ranks(settings.problem.grid, ranks, per_node);
  check_ranks(settings.problem.grid, *settings.run.ranks, ranks);
  return *settings.run.ranks;
}

std::string describe_ranks(const Grid& grid, RankGrid ranks) {
  if (ranks.size() == 1) return "1";
  return fmt::format("{}, as {} x {} {}; the busiest has {:.0f}% more work than the mean",
                     ranks.size(), ranks.p, ranks.q,
                     ranks.p > 1 && ranks.q > 1 ? "pencils" : "slabs",
                     100 * (imbalance(grid, ranks) - 1));
}

std::string memory_shortage(const Problem& problem, RankGrid ranks, bool on_gpu, double available) {
  const double needed = footprint(problem, ranks, on_gpu);
  if (needed <= available) return {};

  std::vector<std::string> remedies;
  if (const auto n = largest_grid(problem, ranks, on_gpu, available)) {
    remedies.push_back(fmt::format("a {} grid", dimensions(*n)));
  }
  const auto consider = [&](const char* remedy, auto Problem::* setting, auto value) {
    Problem leaner = problem;
    leaner.*setting = value;
    if (footprint(leaner, ranks, on_gpu) <= available) remedies.emplace_back(remedy);
  };
  if (can_dealias(Scheme::rk3, problem.grid.truncation)) {
    consider("time.scheme=rk3", &Problem::scheme, Scheme::rk3);
  }
  if (!problem.particles.empty()) {
    consider("fewer particles", &Problem::particles, std::vector<ParticleLaw>{});
  }
  consider("run.precision=single", &Problem::precision, Precision::float32);
  remedies.push_back(fmt::format("{:.0f} times as many {}",
                                 std::ceil(needed / std::max(available, 1.0)),
                                 on_gpu ? "GPUs" : "nodes"));
  return fmt::format("a {} grid{} needs {} of {} per rank, and only {} is free; what would fit: {}",
                     dimensions(problem.grid.n),
                     problem.particles.empty() ? "" : " with these particles",
                     readable_bytes(needed), on_gpu ? "GPU memory" : "memory",
                     readable_bytes(available), listed(remedies, "or"));
}

Launch plan_launch(const Job& job, const Settings& settings) {
  const RankGrid ranks = arrange_ranks(settings, job.ranks.size(), ranks_per_node(job.ranks));
  const host::Threads threads = host::choose_threads(job.ranks, settings.run.threads);
  const host::ThreadScope scope(threads.count);
  const Device device = choose_device(job.ranks, settings.run.device);
  if (!device.is_gpu() && settings.run.transforms != TransformPath::automatic) {
    throw BadInput("run.transforms must be \"auto\" without a GPU, and the device is the {}",
                   device.description);
  }

  const MpiSupport support = mpi_support(
      job.ranks, device, [&] { return job.opened_gpu_early ? early_gpu() : std::nullopt; });
  const auto [transport, reason] = choose_transport(settings.run.exchange, ranks, support);
  double available = 0;
  job.ranks.together([&] { available = device.available_memory(); });
  available = -job.ranks.max(-available) - (device.is_gpu() ? 0 : transport.staging_bytes(ranks));
  if (const auto shortage = memory_shortage(settings.problem, ranks, device.is_gpu(), available);
      !shortage.empty()) {
    throw BadInput("{}", shortage);
  }
  const Layout layout = plan_layout(settings.problem, ranks, job.ranks.rank(), device.is_gpu());
  return {device, threads, ranks, layout, available, transport, reason};
}

void describe_threads(Log& log, const host::Threads& threads, std::string_view prefix) {
  log.line("{}threads    {}", prefix, threads.description);
  if (!threads.warning.empty()) log.line("{}warning: {}", prefix, threads.warning);
}

void describe_launch(Log& log, const Settings& settings, const Launch& launch) {
  const Problem& problem = settings.problem;
  log.line("whorl {}: {} on {} points, {} precision", version, describe_equations(problem).name,
           dimensions(problem.grid.n), name_of(problem.precision));
  log.line("device     {}", launch.device.description);
  log.line("ranks      {}", describe_ranks(problem.grid, launch.ranks));
  if (!launch.transport_description.empty()) {
    log.line("exchanges  {}", launch.transport_description);
  }
  describe_threads(log, launch.threads);
  for (const std::string& notice : settings.notices) log.line("note: {}", notice);
}

Engine::Engine(const Job& job, const Problem& problem, const Launch& launch, TransformPath path)
    : is_staged(launch.transport.is_staged) {
  job.ranks.together([&] { backend = launch.device.make_backend(path); });
  replace_solver(job, problem, launch);
}

void Engine::replace_solver(const Job& job, const Problem& problem, const Launch& launch) {
  solver.reset();
  if (memory && memory->n_components() >= stored_components(problem)) {
    const std::span<std::byte> all = memory->bytes({0, memory->n_components()});
    backend->zero(all.data(), all.size());
  } else {
    memory.reset();
    memory = std::make_shared<StateMemory>(*backend, problem, launch.layout);
  }
  solver = make_solver(*backend, job.ranks, problem, launch.layout, launch.transport, memory);
}

std::vector<std::string> Engine::take_notes(const Communicator& ranks) const {
  return lines_of(ranks.first_text(fmt::format("{}", fmt::join(backend->take_notes(), "\n"))));
}

}  // namespace whorl
