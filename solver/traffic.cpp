#include "solver/traffic.hpp"

namespace whorl {

Profile::ByPhase least_traffic(const Problem& problem, bool is_fused) {
  const Vec3<int> n = problem.grid.n;
  const Vec3<int> cut = problem.grid.cut();
  // One field, before each of the three inverse passes.
  const double row = (cut[0] + 1.0) * static_cast<double>(complex_bytes(problem.precision));
  const double modes = row * (2 * cut[1] + 1) * (2 * cut[2] + 1);
  const double half = row * (2 * cut[1] + 1) * n[2];
  const double chunks = row * n[1] * n[2];

  const Outline equations = outline(problem);
  const double inputs = equations.n_inputs;
  const double products = equations.n_products;
  const double state = modes * static_cast<double>(equations.components.size());
  const std::span<const Stage> stages = stages_of(problem.scheme);
  const double share = 1 / static_cast<double>(stages.size());
  double registers = 0;
  for (const Stage& stage : stages) {
    for (const bool moves : {stage.reads_state(), stage.reads_carry(), stage.writes_carry(),
                             stage.in_place || !is_fused}) {
      registers += moves ? share * state : 0;
    }
  }

  Profile::ByPhase bytes{};
  const auto of = [&](Phase phase) -> double& { return bytes.at(static_cast<std::size_t>(phase)); };
  of(Phase::middle) = (inputs + products) * (half + chunks);
  of(Phase::inner) = (inputs + products) * chunks;
  if (is_fused) {
    of(Phase::outer) = share * inputs * (modes + half);
    of(Phase::outer_turn) = (products + (1 - share) * inputs) * half + registers;
  } else {
    of(Phase::outer) = (inputs + products) * (modes + half);
    of(Phase::update) = products * modes + registers;
  }
  return bytes;
}

bool has_factors_up_to(int n, int largest) {
  for (int factor = 2; factor <= largest; ++factor) {
    while (n % factor == 0) n /= factor;
  }
  return n == 1;
}

int nearest_fast_length(int n) {
  for (int distance = 0;; ++distance) {
    if (is_fast_length(n + distance)) return n + distance;
    if (is_fast_length(n - distance)) return n - distance;
  }
}

}  // namespace whorl
